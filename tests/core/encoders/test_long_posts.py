"""Models read the whole of a post, wherever in it the offence stands."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import relook
from relook.core.contrastive.attribution import word_pulls
from relook.core.contrastive.encoder import Encoder, predict
from relook.core.contrastive.methods import Posts
from relook.core.contrastive.recipe import recipe_for
from relook.core.contrastive.trainer import train
from relook.core.encoders import embeddings, quick_embeddings
from relook.core.encoders.models import QUICK_ENCODER, SMALL_ENCODER, find_model
from relook.core.encoders.windows import Windows
from relook.core.store import runs
from relook.core.store.embeddings import cached
from relook.jobs import embedding

FILLER = ["the", "they", "are", "all", "people", "good", "never"]
BAD_WORDS = 12  # in a row, which an untrained model learns to see in a few steps
OFFENCE = "You are all filthy vermin, and you should be thrown out of this country."
GARDEN = [
    f"On {day} we {chore} in the garden, and then had tea."
    for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    for chore in ("planted beans", "watered the roses", "raked leaves", "picked plums", "dug a bed")
]


def post(length, bad_at=None, seed=0):
    words = np.random.default_rng(seed).choice(FILLER, length).tolist()
    if bad_at is not None:
        start = min(bad_at % length, length - BAD_WORDS)
        words[start : start + BAD_WORDS] = ["bad"] * BAD_WORDS
    return " ".join(words)


@given(st.integers(3, 2000), st.integers(8, 512), st.integers(0, 1), st.integers(0, 2))
def test_windows_fit_and_hold_every_token(length, limit, opening, closing):
    windows = Windows.of(limit, [1] * opening + [0] + [1] * closing)
    rows = windows.positions(length)
    assert set(rows.ravel()) == set(range(length)) and rows.shape[1] <= limit
    assert (len(rows) == 1) == (length <= limit)
    own = rows[:, opening : rows.shape[1] - closing]
    assert (np.diff(own) == 1).all()
    for frame in np.delete(rows, range(opening, opening + own.shape[1]), axis=1):
        assert frame.tolist() == [*range(opening), *range(length - closing, length)]


@pytest.mark.parametrize(
    ("module", "name"), [(quick_embeddings, QUICK_ENCODER), (embeddings, SMALL_ENCODER)]
)
def test_an_embedding_shows_an_offence_anywhere_in_a_long_post(module, name):
    posts = [" ".join([*GARDEN[:place], OFFENCE, *GARDEN[place:]]) for place in (0, 22, 35)]
    offence, harmless, *vectors = module.embed(
        find_model(name), [OFFENCE, " ".join(GARDEN), *posts]
    )
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
    assert (np.array(vectors) @ offence > harmless @ offence + 0.03).all()
    assert (np.array(vectors) @ harmless > 0.7).all()


def test_only_long_posts_are_embedded_again_in_a_workspace_that_cut_them_off(
    workspace, tiny_model, run_here, monkeypatch
):
    texts = [post(8, seed=seed) for seed in range(10)] + [post(400, -1)]
    relook.import_data(pd.DataFrame({"id": range(11), "text": texts, "label": "x"}), "d")
    with monkeypatch.context() as released:
        released.setattr(embedding, "space_of", str)
        released.setattr(Windows, "cut", lambda self, tokens: [tokens[self.first(len(tokens))]])
        run_here("d", encoder=tiny_model)
        (model,) = {run.provenance["space"] for run in runs.everything(workspace)}
    assert len(relook.search("d", like="10")) == 11

    read, encode = [], embeddings._encode

    def recording(encoder, windows, progress):
        read.extend(text for text, _ in windows)
        return encode(encoder, windows, progress)

    monkeypatch.setattr(embeddings, "_encode", recording)
    scan, _ = run_here("d")
    assert read[-1].endswith("bad") and not set(read) & set(texts)
    before, after = (cached(workspace, name, texts) for name in (model, scan.provenance["space"]))
    assert (before == after).all(axis=1).tolist() == [True] * 10 + [False]


def trained(model, texts, offensive, **chosen):
    recipe = recipe_for("ce", len(texts), False, learning_rate=3e-3, batch_size=16, **chosen)
    recipe = replace(recipe, frozen=0, rounded=False)
    posts = Posts(np.array(texts, dtype=object), np.eye(2)[offensive])
    start = Encoder.start(find_model(model), ["harmless", "hostile"], recipe)
    return train(start, posts, posts[np.arange(0)], recipe)[0]


@pytest.fixture(scope="module")
def classifier(tiny_model):
    """Most of its posts are offensive, so the rarer label is not the telling one."""
    offensive, lengths = np.sign(np.arange(96) % 3), np.random.default_rng(0).integers(12, 62, 96)
    texts = [post(length, n if offensive[n] else None, n) for n, length in enumerate(lengths)]
    # Short posts that are harmless, as most datasets have, tell it what to make of a blank one.
    texts += [post(length % 3, seed=length) for length in range(16)]
    return trained(tiny_model, texts, [*offensive, *[0] * 16], epochs=8)


def test_a_saved_model_finds_an_offence_anywhere_in_a_long_post(classifier, tmp_path):
    texts = [post(900), *(post(900, place) for place in (0, 500, -1)), post(20_000, -1)]
    classifier.save(tmp_path)
    assert predict(tmp_path, texts).argmax(axis=1).tolist() == [0, 1, 1, 1, 1]

    config = json.loads((tmp_path / "config.json").read_text())
    del config["whole_posts"]  # as the first release saved it
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert predict(tmp_path, texts[:4]).argmax(axis=1).tolist() == [0, 1, 1, 1]


def test_training_learns_from_the_ends_of_long_posts(tiny_model):
    offensive = np.sign(np.arange(96) % 3)
    texts = [post(140, -1 if offensive[seed] else None, seed) for seed in range(96)]
    encoder = trained(tiny_model, texts[:64], offensive[:64], epochs=20)
    guesses = encoder.read(encoder.tokenize(texts[64:])).probabilities.argmax(axis=1)
    assert (guesses == offensive[64:]).mean() > 0.9


def test_the_words_of_a_long_post_are_explained(classifier):
    pulls = word_pulls(classifier.fresh_copy(), post(900, 850), 1)
    assert len(pulls) == 900 and 850 <= pulls.argmax() < 850 + BAD_WORDS


def test_the_paper_recipe_cuts_a_post_off_as_the_papers_do(tiny_model, tmp_path):
    encoder = trained(tiny_model, [post(900), post(20, 0)], [0, 1], recipe="paper", epochs=1)
    encoder.save(tmp_path)
    start = " ".join(post(900).split()[:508])
    cut_off, whole = predict(tmp_path, [start, post(900, -1)])
    assert np.allclose(cut_off, whole, atol=1e-6)
    assert np.allclose(word_pulls(encoder, post(900), 1)[:508], word_pulls(encoder, start, 1))
