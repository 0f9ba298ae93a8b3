"""The stand-ins for torch's layers."""

import numpy as np
import pytest
import torch
from support.tiny import gradient
from support.training import quick, start

from relook.core.contrastive import layers
from relook.core.contrastive.layers import QuickDropout
from relook.core.contrastive.objective import Objective


def test_a_cpus_quicker_arithmetic_gives_nearly_the_same_gradients(folders, posts, monkeypatch):
    monkeypatch.setattr("relook.core.encoders.device.CPU", torch.cpu.get_capabilities())

    def computed(onednn, rounded):
        monkeypatch.setattr(layers, "PREFER_ONEDNN", onednn)
        recipe = quick("sharedcon", clusters=3, rounded=rounded)
        encoder = start(folders["bert"], recipe, dropout=False).train()
        Objective(encoder, posts, recipe)(np.arange(16), np.random.default_rng(0))[0].backward()
        return gradient(encoder)

    plain = computed(False, False)
    assert (
        computed(torch.backends.mkldnn.is_available(), False) - plain
    ).norm() < 1e-3 * plain.norm()
    assert (computed(False, True) - plain).norm() < 0.1 * plain.norm()


def test_attention_with_dropout_is_the_same_attention(folders, posts):
    encoder = start(folders["bert"], quick("ce", rounded=False))
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 1e-9
    tokens = encoder.tokenize(posts.texts[:12])
    torch.testing.assert_close(encoder.train()(tokens), encoder.eval()(tokens), atol=1e-4, rtol=0)


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    first, second = (QuickDropout(0.1)(torch.ones(999, 201)) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)
    assert first.mean() == pytest.approx(1, abs=0.004)
