"""A batch's loss and gradients, against plain transformers."""

import copy

import numpy as np
import pytest
import torch
from support.training import architectures, plain_loss, quick, start

from relook.core.choices import Method
from relook.core.contrastive.objective import Objective
from relook.core.contrastive.recipe import recipe_for


def gradients(model):
    return {name: p.grad for name, p in model.named_parameters() if p.grad is not None}


@architectures
@pytest.mark.parametrize("method", Method)
def test_the_fast_path_gives_the_plain_loss_and_gradients(folders, posts, architecture, method):
    recipe, rows = recipe_for(method, 160, False, "paper", clusters=3), np.arange(30, 42)
    encoder = start(folders[architecture], recipe, dropout=False).train()
    plain = copy.deepcopy(encoder.model)
    plain.set_attn_implementation("eager")
    expected = plain_loss(plain, encoder.tokenizer, posts, rows, recipe)
    loss, _ = Objective(encoder, posts, recipe)(rows, np.random.default_rng(0))
    (loss + expected).backward()
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradients(encoder.model), gradients(plain), atol=2e-5, rtol=1e-3)


def test_remembered_anchors_and_frozen_layers_give_the_plain_loss(folders, posts):
    recipe, rows = quick("sharedcon", frozen=0.7, clusters=3), np.arange(12)
    encoder = start(folders["bert"], recipe, dropout=False)
    expected = plain_loss(encoder.model, encoder.tokenizer, posts, rows, recipe).item()
    objective = Objective(encoder, posts, recipe)
    for _ in ("computed", "cached"):
        assert objective(rows, np.random.default_rng(0))[0].item() == pytest.approx(expected, 1e-3)
