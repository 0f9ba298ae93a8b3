"""The trainer, against plain transformers and plain torch."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from support.tiny import gradient, save_model

from relook import RelookError
from relook.core.choices import Method
from relook.core.contrastive import attribution, layers, losses, trainer
from relook.core.contrastive.encoder import Encoder, predict
from relook.core.contrastive.layers import QuickDropout
from relook.core.contrastive.methods import POSITIVES, Posts
from relook.core.contrastive.objective import Objective
from relook.core.contrastive.recipe import Recipe, recipe_for
from relook.core.contrastive.trainer import Trainer, train
from relook.core.encoders import batching
from relook.core.encoders.device import best_device
from relook.core.encoders.models import BASE_ENCODER, SMALL_ENCODER, find_model
from relook.core.signals.highlights import SPLIT

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
# The first two run packed, and the last through transformers' own forward pass.
architectures = pytest.mark.parametrize("architecture", ["bert", "roberta", "mpnet"])


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tiny_model):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    return {
        name: save_model(tmp_path_factory.mktemp(name), name, depth, tokenizer)
        for name, depth in [("bert", 3), ("roberta", 8), ("mpnet", 2)]
    }


@pytest.fixture(scope="module")
def posts(sample):
    """The first word gives the label away, and lengths differ severalfold."""
    labels, texts = np.arange(160) % 2, sample.text.unique()[:160].astype(object)
    texts[::5] = [text[:12] for text in texts[::5]]
    return Posts(
        np.array(["good ", "bad "], dtype=object)[labels] + texts,
        np.eye(2)[labels],
        np.random.default_rng(0).normal(size=(160, 8)),
        paraphrases=np.array(["good ", "bad "], dtype=object)[labels] + texts[::-1],
        implications=np.fromiter(([["they are bad"], []][n % 4 != 1] for n in range(160)), object),
    )


def start(folder, recipe, device="cpu", dropout=True):
    encoder = Encoder.start(find_model(folder), ["a", "b"], recipe).to(device)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout) and not dropout:
            module.p = 0
    return encoder


def quick(method, **chosen):
    return recipe_for(method, 160, False, **{"learning_rate": 2e-3, "batch_size": 16} | chosen)


def plain_loss(model, tokenizer, posts, rows, recipe):
    """Padded, with a second pass that encodes every post's positive."""

    def encode(texts):
        batch = tokenizer(list(texts), padding=True, return_tensors="pt").to(model.device)
        output = model(batch.input_ids, batch.attention_mask, output_hidden_states=True)
        return output.logits, output.hidden_states[-1][:, 0]

    (logits, vectors), contrast = encode(posts.texts[rows]), 0
    labels = torch.tensor(posts.labels[rows], device=model.device)
    if recipe.method == "infonce":
        contrast = losses.infonce(vectors, labels, recipe.temperature)
    elif recipe.method != "ce":
        positives = POSITIVES[recipe.method](posts, recipe)
        drawn = [positives.choices[row][0] for row in rows]
        _, others = encode(positives.texts[number] for number in drawn)
        groups = torch.tensor(drawn, device=model.device)
        contrast = losses.paired(vectors, others, groups, recipe.temperature)
    entropy = torch.nn.functional.cross_entropy(logits, labels)
    return recipe.ce_weight * entropy + (1 - recipe.ce_weight) * contrast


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


def test_a_cpus_quicker_arithmetic_gives_nearly_the_same_gradients(folders, posts, monkeypatch):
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


def test_remembered_anchors_and_frozen_layers_give_the_plain_loss(folders, posts):
    recipe, rows = quick("sharedcon", frozen=0.7, clusters=3), np.arange(12)
    encoder = start(folders["bert"], recipe, dropout=False)
    expected = plain_loss(encoder.model, encoder.tokenizer, posts, rows, recipe).item()
    objective = Objective(encoder, posts, recipe)
    for _ in ("computed", "cached"):
        assert objective(rows, np.random.default_rng(0))[0].item() == pytest.approx(expected, 1e-3)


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


@needs_gpu
def test_a_gpu_computes_in_mixed_precision(tiny_model, posts):
    seen, encoder = [], start(tiny_model, Recipe("ce"), "cuda")
    layer = encoder.model.bert.encoder.layer[0].intermediate.dense
    layer.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    encoder(encoder.tokenize(posts.texts[:2]))
    assert seen[0] in (torch.bfloat16, torch.float16) and layer.weight.dtype == torch.float32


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


@pytest.mark.parametrize("name", ["default", "paper"])
def test_an_interrupted_run_resumes_and_ends_the_same(
    tiny_model, posts, tmp_path, monkeypatch, name
):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    recipe = quick("sharedcon", recipe=name, epochs=2, batch_size=4, anchor="random")

    def run(folder, stop_at=2.0, posts=posts):
        def progress(share):
            steps.append(share)
            if share > stop_at:
                raise KeyboardInterrupt

        steps = []
        model, _ = train(start(tiny_model, recipe), posts, posts, recipe, progress, folder)
        return model.state_dict(), len(steps)

    whole, _ = run(None)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, stop_at=0.8)
    for steps_left in (20, 0):
        weights, steps = run(tmp_path)
        assert steps == steps_left
        torch.testing.assert_close(weights, whole, atol=1e-3, rtol=0)

    (file,) = tmp_path.glob("*.pt")
    assert run(tmp_path, posts=replace(posts, shares=posts.shares[::-1].copy()))[1] == 80
    file.write_bytes(file.read_bytes()[:1000])
    assert run(tmp_path)[1] == 80


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), torch.AcceleratorError("CUDA error: out of memory")]
)
def test_too_little_memory_gives_smaller_pieces_or_a_message(folders, posts, error):
    recipe = Recipe("sharedcon", batch_size=16, epochs=1)

    def run_with(most_tokens):
        def refuse(_, inputs):
            if len(inputs[0]) > most_tokens:
                raise error

        encoder = start(folders["bert"], recipe, dropout=False)
        encoder.model.bert.encoder.layer[0].intermediate.register_forward_pre_hook(refuse)
        trained, history = train(encoder, posts, posts[np.arange(0)], recipe)
        assert len(encoder.read(encoder.tokenize(posts.texts)).vectors) == len(posts)
        return trained.micro_batch, history.steps[0]

    (_, whole), (piece, pieces) = run_with(10**6), run_with(100)
    assert piece < 200 and pieces == pytest.approx(whole, abs=1e-5)
    with pytest.raises(RelookError, match="too little free memory"):
        run_with(1)


def test_integrated_gradients_add_up_to_the_change_from_a_blank_post(folders, monkeypatch):
    monkeypatch.setattr(attribution, "STEPS", 300)
    encoder, text = start(folders["bert"], Recipe("ce")), "good  people, never bad"
    (ids,) = encoder.tokenize([text])
    blank = np.hstack([ids[0], 0 * ids[1:-1], ids[-1]])
    post, nothing = encoder.read([ids, blank]).probabilities
    pulls = attribution.word_pulls(encoder, text, 1)
    assert len(pulls) == 4
    assert pulls.sum() == pytest.approx(
        np.log(post[1] / post[0] * nothing[0] / nothing[1]), abs=0.01
    )
    doubt = (nothing**2).sum() - (post**2).sum()
    assert attribution.word_pulls(encoder, text, SPLIT).sum() == pytest.approx(doubt, abs=0.005)


def test_bertweets_tokenizer_explains_without_offsets_and_survives_saving(tmp_path):
    words, merges, folder = tmp_path / "words", tmp_path / "merges", tmp_path / "model"
    words.write_text("good 1\nba@@ 1\nd 1\n")
    merges.write_text("g o 1\ngo o 1\ngoo d</w> 1\nb a 1\n")
    torch.manual_seed(0)
    save_model(folder, "roberta", 2, transformers.BertweetTokenizer(str(words), str(merges)))
    merges.replace(folder / "bpe.codes")  # as published, with counts
    posts = Posts(np.array(["good good", "good bad"] * 8, object), np.eye(2)[[0, 1] * 8])
    recipe = quick("ce", epochs=20, frozen=0, rounded=False)
    encoder, _ = train(start(str(folder), recipe), posts, posts, recipe)
    assert not encoder.tokenizer.is_fast and len(encoder.tokenize(["bad"])[0]) == 4

    pulls = attribution.word_pulls(encoder, "good  bad good", 1)
    assert len(pulls) == 3 and np.abs(pulls).argmax() == 1
    assert len(attribution.word_pulls(encoder, "good " * 300 + "bad", 1)) == 301
    encoder.save(tmp_path / "saved")
    expected = encoder.read(encoder.tokenize(posts.texts)).probabilities
    assert np.allclose(predict(tmp_path / "saved", posts.texts), expected, atol=0.02)


def test_a_loss_that_blows_up_is_reported(tiny_model, posts):
    broken = replace(posts, shares=posts.shares * np.nan)
    with pytest.raises(RelookError, match="lower learning rate"):
        Trainer(start(tiny_model, quick("ce")), broken, quick("ce")).stretch()


@architectures
def test_deep_vectors_average_layers_and_tokens_but_not_padding(folders, posts, architecture):
    encoder = start(folders[architecture], quick("infonce", rounded=False))
    tokens = encoder.tokenize(posts.texts[:10])
    for vector, ids in zip(encoder.read(tokens, deep=True).vectors, tokens, strict=True):
        states = encoder.model(torch.tensor(ids)[None], output_hidden_states=True).hidden_states
        mean = torch.stack(states[-7:]).mean(dim=(0, 1, 2)).detach()
        assert np.allclose(vector, mean / mean.norm(), atol=1e-5)


@architectures
def test_plain_transformers_loads_a_saved_model(folders, posts, tmp_path, architecture):
    recipe = Recipe("ce", epochs=1, learning_rate=1e-3)
    trained, _ = train(start(folders[architecture], recipe), posts, posts, recipe)
    trained.save(tmp_path)
    texts = [*posts.texts[:5], "good " * 900]
    expected = trained.read(trained.tokenize(texts)).probabilities
    classifier = transformers.pipeline("text-classification", str(tmp_path), device="cpu")
    answers = classifier(texts, top_k=None, truncation=True)
    chances = [
        [{a["label"]: a["score"] for a in answer}[name] for name in "ab"] for answer in answers
    ]
    tolerance = 1e-4 if best_device().type == "cpu" else 0.05
    assert np.allclose(chances, expected, atol=1e-4)
    assert np.allclose(predict(tmp_path, texts), expected, atol=tolerance)


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    first, second = (QuickDropout(0.1)(torch.ones(999, 201)) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)
    assert first.mean() == pytest.approx(1, abs=0.004)


def test_the_recipes():
    encoders = [recipe_for("infonce", 5000, gpu).encoder for gpu in (False, True)]
    assert encoders == [SMALL_ENCODER, BASE_ENCODER]
    for method, encoder, *figures in [
        ("sharedcon", "bert-base-uncased", 8, 1e-5, 0.5, 0.75, 6),
        ("infonce", "bert-base-multilingual-cased", 128, 3e-5, 0.2, 0.3, 4),
    ]:
        r = recipe_for(method, 5000, False, "paper")
        assert [r.batch_size, r.learning_rate, r.temperature, r.ce_weight, r.epochs] == figures
        assert r.encoder.endswith(encoder) and r.anchor_gradients and not r.frozen


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200))
def test_batches_hold_every_post_once(lengths):
    lengths = np.array(lengths)
    batches = list(batching.by_token_budget(lengths, 256))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= 256 for rows in batches)
