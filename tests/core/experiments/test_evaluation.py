"""Scores, splits, positives and searches, against independent calculations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support

from relook.core.contrastive.methods import POSITIVES, Posts
from relook.core.contrastive.neighbourhood import Pool, Rule
from relook.core.contrastive.recipe import Recipe
from relook.core.contrastive.synonyms import replace_synonyms, thesaurus
from relook.core.dataset.words import duplicate_group
from relook.core.experiments.broken_text import signs_of_breakage
from relook.core.experiments.design import grid
from relook.core.signals import metrics
from relook.core.signals.folds import Examples
from relook.core.signals.quality import balanced
from relook.core.signals.splits import experiment_splits, validation_mask
from relook.jobs.sweeps import suggest


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_scores_match_scikit_learn(pairs):
    truth, guess = np.array(pairs).T
    matrix = metrics.confusion(truth, guess, 4)
    assert metrics.macro_f1(matrix) == pytest.approx(f1_score(truth, guess, average="macro"))
    expected = precision_recall_fscore_support(
        truth, guess, average=None, labels=range(4), zero_division=0
    )
    assert np.allclose(list(metrics.per_class(matrix).values()), expected[:3])


def test_intervals_match_a_bootstrap_that_draws_posts():
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=300)
    first = np.where(rng.random(300) < 0.6, truth, rng.integers(3, size=300))
    guesses = np.array([first, np.where(rng.random(300) < 0.1, truth, first)])
    drawn = [
        [metrics.macro_f1(metrics.confusion(truth[rows], guess[rows], 3)) for guess in guesses]
        for rows in rng.integers(300, size=(2000, 300))
    ]
    ours = metrics.macro_f1(metrics.resampled(truth, guesses, 3))
    assert np.allclose(metrics.interval(ours), metrics.interval(drawn), atol=0.006)
    assert np.allclose(
        metrics.interval(np.diff(ours)), metrics.interval(np.diff(drawn)), atol=0.003
    )


@given(
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["", "train", "dev", "test", "other"]))),
    st.sets(st.sampled_from(["dev", "test"])),
)
def test_splits_keep_the_users_test_posts_and_share_no_text(posts, absent):
    groups = np.array([duplicate_group(f"post {n}") for n, _ in posts], dtype=np.int64)
    names = np.array(["" if name in absent else name for _, name in posts], dtype=object)
    train, dev, test = experiment_splits(names, groups, np.ones(len(posts), dtype=bool))
    assert not set(groups[train]) & set(groups[[*dev, *test]])
    assert not set(groups[dev]) & set(groups[test])
    assert set(names[train]) <= {"", "train"}
    if "test" in names:
        assert list(test) == list(np.flatnonzero(names == "test"))


def test_missing_splits_are_made_from_the_texts():
    groups = np.array([duplicate_group(f"post {n}") for n in range(2000)])
    splits = experiment_splits(np.full(2000, ""), groups, np.ones(2000, dtype=bool))
    assert [len(rows) / 2000 for rows in splits] == pytest.approx([0.7, 0.15, 0.15], abs=0.03)
    is_dev = np.arange(2000) < 500
    assert (
        validation_mask(groups, is_dev)[is_dev].sum()
        == validation_mask(groups, is_dev).sum()
        == 200
    )


def test_the_search_finds_the_best_n_and_margin():
    rng = np.random.default_rng(0)
    vectors = unit(rng.normal(size=(90, 4)))
    disagreed = vectors[:, 0] + rng.normal(size=90) / 2 > 0.4
    pool, dev = Pool(vectors[:30], disagreed[:30]), Pool(vectors[30:], disagreed[30:])
    order = np.argsort(-dev.vectors @ pool.vectors.T)

    def score(rule):
        split = pool.disagreed[order[:, : rule.size]].sum(axis=1)
        agreed = rule.size - split
        guess = (abs(agreed - split) < rule.margin) | (split > agreed)
        assert (pool.vote(dev.vectors, rule)[1] == guess).all()
        return metrics.macro_f1(metrics.confusion(dev.disagreed, guess, 2))

    best = max(score(Rule(size, margin)) for size in range(5, 31) for margin in range(1, 31))
    assert score(pool.search(dev, Rule(1, 1))) == best
    assert pool.search(Pool(vectors[:4], disagreed[:4]), Rule(50, 2)) == Rule(50, 2)


@pytest.mark.parametrize(("anchor", "count"), [("centroid", 1), ("cp-3", 3), ("cp-5", 5)])
def test_anchors_are_the_members_nearest_the_centroid(anchor, count):
    rng, blobs = np.random.default_rng(0), np.arange(60) % 6
    vectors = 20 * np.eye(6)[blobs] + rng.normal(size=(60, 6))
    posts = Posts(np.arange(60).astype(str).astype(object), np.eye(2)[blobs % 2], vectors)
    positives = POSITIVES["sharedcon"](posts, Recipe("sharedcon", clusters=3, anchor=anchor))
    for row in range(6):
        members = np.flatnonzero(blobs == row)
        distances = np.linalg.norm(vectors[members] - vectors[members].mean(axis=0), axis=1)
        drawn, groups = positives.draw(np.tile(members, 10), rng)
        assert set(drawn) == set(members[distances.argsort()[:count]]) and len(set(groups)) == 1
    anywhere = POSITIVES["sharedcon"](posts, Recipe("sharedcon", clusters=999, anchor="random"))
    assert len(set(anywhere.draw(np.zeros(999, int), rng)[0])) == len(set(anywhere.groups)) == 60


def test_synonyms_replace_whole_words_and_never_negate():
    meanings = {"large": 0, "huge": 0, "legal": 1, "illegal": 1, "house": 2, "with": 3}
    text = "Large legal house with @large #large"
    words = thesaurus([text, "huge illegal"], lambda words: np.eye(4)[[meanings[w] for w in words]])
    assert words == {"large": ["huge"], "huge": ["large"]}
    assert replace_synonyms(text, words, np.random.default_rng(0)) == "Huge" + text[5:]


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("They are id1ots", "masked letters"),
        ("what the f*** is this", "masked letters"),
        ("they are s c u m", "spaced letters"),
        ("noooooo", "stretched letters"),
        ("they are scаm", "mixed alphabets"),
        ("sc\u200bum", "hidden characters"),
        ("this &amp; that", "garbled characters"),
        ('rt " " : read it via :', "stray punctuation, cut off"),
        ("I'm a U.S. voter, @user1a! On the 1st: https://t.co/a1bbbbb", ""),
        ("لا أعرف، и я тоже 🙂", ""),
    ],
)
def test_broken_text_is_named(text, signs):
    assert signs_of_breakage(text) == signs


def searched(space, points):
    tried = []
    for _ in range(points):
        point = suggest(space, tried)
        tried.append((point, -abs(point["clusters"] - 8) - (point["anchor"] == "a")))
    return tried


def test_optuna_never_repeats_a_point_and_moves_towards_the_best():
    small = {"clusters": [1, 2, 3, 4], "anchor": ["a", "b"]}
    assert sorted(str(point) for point, _ in searched(small, 8)) == sorted(map(str, grid(small)))
    scores = [
        score for _, score in searched({"clusters": list(range(100)), "anchor": ["a", "b"]}, 30)
    ]
    # Points drawn at random would average -43.
    assert np.median(scores[5:]) > -20


def test_predictions_lean_towards_a_rare_label_when_that_helps():
    rare = np.arange(200) % 10 == 0
    examples = Examples([""] * 200, np.eye(2, dtype=int)[rare * 1], np.zeros(200, dtype=bool))
    timid = np.where(rare[:, None], [0.6, 0.4], [0.97, 0.03])
    assert (balanced(examples, timid).argmax(axis=1) == rare).all()
    sure = np.where(rare[:, None], [0.1, 0.9], [0.7, 0.3])
    assert (balanced(examples, sure) == sure).all()
