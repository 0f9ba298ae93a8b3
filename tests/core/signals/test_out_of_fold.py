"""No score has seen its own label, a duplicate's label or a test label."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import relook
from relook.core.dataset.words import duplicate_group
from relook.core.signals.folds import Examples, cross_fit
from relook.core.store import datasets
from relook.jobs.stored_signals import earlier_signals


@given(st.lists(st.tuples(st.integers(0, 25), st.booleans(), st.booleans()), min_size=1))
def test_no_model_scores_a_post_whose_text_it_saw(posts):
    texts, voted, withheld = (np.array(column) for column in zip(*posts, strict=True))
    examples = Examples([f"post {n}" for n in texts], voted[:, None].astype(int), withheld)

    def score(fitted, held, _):
        assert not set(texts[fitted]) & set(texts[held])
        assert voted[fitted].all() and not withheld[fitted].any()
        return texts[held, None]

    outputs = cross_fit(examples, score, 1)[:, 0]
    assert ((outputs == texts) | np.isnan(outputs)).all()


def test_duplicates_are_found_through_decoration():
    copies = [
        "They never pay.",
        "RT @someone: they  NEVER pay https://example.org/x",
        "they never pay!",
    ]
    assert len({duplicate_group(text) for text in copies}) == 1
    assert (
        len({duplicate_group(text) for text in ["They pay.", "They never pay.", "🙂", "😡"]}) == 4
    )


@pytest.mark.slow
def test_random_labels_cannot_be_predicted(workspace, sample, tiny_model, run_here):
    # Copies and a near-copy share a random label, so a leak between them would show too.
    rng = np.random.default_rng(0)
    texts = sample.text.unique()[:300]
    ballots = rng.choice(["aaa", "bbb", "aab", "abb"], len(texts))
    rows = [
        (f"{i}-{copy}", form.format(text), str(voter), label)
        for i, (text, ballot) in enumerate(zip(texts, ballots, strict=True))
        for copy, form in enumerate(["{}", "RT @user: {}", "{} !!", "{} so"])
        for voter, label in enumerate(ballot)
    ]
    relook.import_data(pd.DataFrame(rows, columns=["id", "text", "annotator", "label"]), "noise")
    run_here("noise", encoder=tiny_model)
    dataset = datasets.find(workspace, "noise")
    snapshot = datasets.load(dataset)
    truths = {"label": snapshot.posts.label == "b", "disagreement": snapshot.counts.min(axis=1) > 0}

    for method in ("sharedcon", "infonce"):
        run_here("noise", method, encoder=tiny_model, epochs=2)
        signals = earlier_signals(dataset, snapshot.posts.index, snapshot.labels)
        assert {method, "character n-grams", "sentence embeddings, on split votes"} <= set(signals)
        assert ("neighbourhood vote" in signals) == (method == "infonce")
        for signal in signals.values():
            auroc = roc_auc_score(truths[signal.about], signal.outputs[:, -1])
            assert auroc == pytest.approx(0.5, abs=0.09), signal.name
        scores = relook.scores("noise")
        chance_of_b = scores.confidence.where(scores.predicted == "b", 1 - scores.confidence)
        assert roc_auc_score(scores.label == "b", chance_of_b) == pytest.approx(0.5, abs=0.09)


def test_test_labels_change_no_prediction(sample, tiny_model, run_here):
    rows = sample[sample.id <= "p0200"].assign(
        split=lambda r: np.where(r.id > "p0150", "test", "train")
    )
    flipped = rows.label.replace({"hostile": "harmless", "harmless": "hostile"})
    relook.import_data(rows, "true")
    relook.import_data(
        rows.assign(label=flipped.where(rows.split == "test", rows.label)), "flipped"
    )
    for name in ("true", "flipped"):
        run_here(name, encoder=tiny_model)
        run_here(name, "infonce", encoder=tiny_model, epochs=1)
    true, flipped = relook.scores("true"), relook.scores("flipped")
    assert not true.label.equals(flipped.label)
    pd.testing.assert_frame_equal(
        true[["predicted", "confidence"]], flipped[["predicted", "confidence"]]
    )
