"""The training loop, against a plain one."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.training import devices, needs_gpu, plain_loss, quick, start

from relook import RelookError
from relook.core.choices import Method
from relook.core.contrastive import trainer
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.trainer import Trainer, train


def test_the_paper_recipe_ends_with_the_weights_of_a_plain_loop(folders, posts):
    recipe, posts = Recipe("sharedcon", epochs=1, learning_rate=1e-3), posts[np.arange(40)]
    encoder = start(folders["bert"], recipe, dropout=False)
    plain = copy.deepcopy(encoder.model).train()
    optimizer = torch.optim.AdamW(plain.parameters(), lr=1e-3)
    for rows in np.random.default_rng([0, 0]).permutation(40).reshape(-1, 8):
        optimizer.zero_grad()
        plain_loss(plain, encoder.tokenizer, posts, rows, recipe).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 1.0)
        optimizer.step()
    trained, _ = train(encoder, posts, posts[np.arange(0)], recipe)
    before, ours, theirs = (m.state_dict() for m in (encoder.model, trained.model, plain))
    # A key's bias has no gradient but rounding noise, which Adam blows up.
    for name in (name for name in theirs if not name.endswith("key.bias")):
        assert (
            (ours[name] - theirs[name]).abs().max() < 1e-4 < (ours[name] - before[name]).abs().max()
        )


@devices
@pytest.mark.parametrize("method", Method)
def test_training_moves_the_backbone_and_learns(folders, posts, method, device):
    recipe = quick(method, epochs=10)
    encoder = start(folders["bert"], recipe, device)
    trained, history = train(encoder, posts, posts[np.arange(40)], recipe)
    assert history.steps[-1]["loss"] < history.steps[0]["loss"]
    guesses = trained.read(trained.tokenize(posts.texts)).probabilities.argmax(axis=1)
    assert (guesses == posts.labels).mean() > 0.95
    weight = "model.bert.encoder.layer.1.output.dense.weight"
    assert not trained.get_parameter(weight).equal(encoder.get_parameter(weight))


def test_the_best_epoch_on_dev_is_kept(tiny_model, posts):
    # Dev has the opposite labels, so learning makes its score worse.
    dev, recipe = replace(posts, shares=posts.shares[:, ::-1]), quick("ce", epochs=10)
    trained, history = train(start(tiny_model, recipe), posts, dev, recipe)
    best = history.epochs[history.best_epoch - 1]
    assert (
        history.epochs[-1]["macro_f1"]
        < best["macro_f1"]
        == max(e["macro_f1"] for e in history.epochs)
    )
    chances = trained.read(trained.tokenize(dev.texts)).probabilities
    assert -np.log(chances[range(160), dev.labels]).mean() == pytest.approx(best["cross_entropy"])


def test_a_seed_repeats(tiny_model, posts):
    recipes = [quick("sharedcon", epochs=1, anchor="cp-3", seed=seed) for seed in (1, 1, 2)]
    curves = [train(start(tiny_model, r), posts, posts, r)[1] for r in recipes]
    assert curves[0] == curves[1] != curves[2]


@devices
@pytest.mark.parametrize("name", ["default", "paper"])
def test_an_interrupted_run_resumes_and_ends_the_same(
    tiny_model, posts, tmp_path, monkeypatch, name, device
):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "STRETCH", 5)
    recipe = quick("sharedcon", recipe=name, epochs=2, batch_size=4, anchor="random")
    posts = posts[np.arange(40)]

    def run(folder, stop_at=2.0, posts=posts):
        def progress(share):
            steps.append(share)
            if share > stop_at:
                raise KeyboardInterrupt

        steps = []
        model, _ = train(start(tiny_model, recipe, device), posts, posts, recipe, progress, folder)
        return model.state_dict(), len(steps)

    whole, _ = run(None)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, stop_at=0.8)
    for steps_left in (5, 0):
        weights, steps = run(tmp_path)
        assert steps == steps_left
        torch.testing.assert_close(weights, whole, atol=1e-3, rtol=0)

    (file,) = tmp_path.glob("*.pt")
    assert run(tmp_path, posts=replace(posts, shares=posts.shares[::-1].copy()))[1] == 20
    file.write_bytes(file.read_bytes()[:1000])
    assert run(tmp_path)[1] == 20


def test_a_loss_that_blows_up_is_reported(tiny_model, posts):
    broken = replace(posts, shares=posts.shares * np.nan)
    with pytest.raises(RelookError, match="lower learning rate"):
        Trainer(start(tiny_model, quick("ce")), broken, quick("ce")).stretch()


@needs_gpu
def test_a_card_without_bfloat16_learns_in_float16(folders, posts, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    recipe = quick("sharedcon", recipe="paper", epochs=5)
    _, history = train(start(folders["bert"], recipe, "cuda"), posts, posts, recipe)
    assert history.epochs[-1]["macro_f1"] > 0.95
