"""The queues of an ordered question, with something planted in it."""

import numpy as np
import pandas as pd
import pytest

import relook

CUES = np.array(["kindly", "politely", "bluntly", "rudely", "scoundrel"])


@pytest.fixture
def posts(sample):
    """Real sentences, and a last word that gives each one's true rating away."""
    truth = np.arange(300) % 5
    texts = sample.text.unique()[:300] + " " + CUES[truth]
    return pd.DataFrame({"id": [f"p{n}" for n in range(300)], "text": texts, "label": truth + 1})


def rated(posts, raters, **planted):
    """Each rating is the true one or its neighbour."""
    rng = np.random.default_rng(0)
    rows = pd.concat([posts.assign(annotator=f"rater {n}") for n in range(raters)])
    rows["label"] = (rows.label + rng.choice([-1, 0, 0, 0, 1], len(rows))).clip(1, 5)
    for post, labels in planted.items():
        rows.loc[rows.id == post, "label"] = labels
    return rows


def test_a_far_rating_is_flagged_and_a_neighbouring_one_is_not(posts, run_here):
    relook.import_data(rated(posts, 1, p0=5, p4=1, p9=2), "d", ordered="label")
    run_here("d")
    flags = relook.queue("d", "errors").set_index("id")
    assert set(flags.index[:3]) == {"p0", "p4", "p9"} and len(flags) < 10
    assert flags.suggested_label.p0 in "12" and flags.suggested_label.p4 in "45"
    assert flags.reason.p4.startswith("Its only rating is “1”, but from the text the model expects")
    assert "scoundrel" in flags.words.p4
    predicted = relook.scores("d").predicted.astype(int)
    assert (abs(predicted - posts.label) < 2).mean() > 0.98


def test_two_camps_come_before_scatter_and_neighbours_are_no_disagreement(posts, run_here):
    votes = rated(posts, 6, p2=[1, 2, 3, 3, 4, 5], p7=[1, 1, 1, 5, 5, 5])
    relook.import_data(votes, "d", ordered="label")
    run_here("d")
    flags = relook.queue("d", "disagreement").set_index("id")
    assert flags.index[0] == "p7" and flags.score.p7 > flags.score.p2 and len(flags) < 15
    assert flags.reason.p7 == "Observed: its ratings form two camps, 3 at “1” and 3 at “5”."
    assert "scattered from “1” to “5”" in flags.reason.p2
    assert relook.queue("d", "errors").empty


def test_copies_clash_only_while_their_ratings_are_far_apart(posts, run_here):
    copies = posts[:2].assign(id=["near", "far"], label=[2, 5])
    relook.import_data(pd.concat([posts[:40], copies]), "d", ordered="label")
    run_here("d")
    assert set(relook.queue("d", "duplicates").id) == {"p1", "far"}
    relook.decide("d", "far", "relabel", label="3")
    assert relook.queue("d", "duplicates").empty


def test_one_stray_among_many_copies_is_flagged_alone(posts, run_here):
    copies = posts.loc[[0] * 12].assign(id=list("abcdefghijkl"), label=[5] + [1, 2] * 5 + [1])
    relook.import_data(pd.concat([posts[:40], copies]), "d", ordered="label")
    run_here("d")
    assert relook.queue("d", "duplicates").id.tolist() == ["a"]
    assert relook.scores("d").set_index("id").error_score.idxmax() == "a"


@pytest.mark.parametrize("labels", [[3], [0, 1], [0, 0.5, 1], range(60)], ids=len)
def test_a_scale_of_any_length_is_scanned_and_trained_on(posts, labels, tiny_model, run_here):
    votes = pd.concat([posts[:60].assign(annotator=name) for name in "ab"])
    relook.import_data(votes.assign(label=np.resize(labels, 120)), "d", ordered="label")
    run_here("d", encoder=tiny_model)
    if len(labels) > 3:
        run_here("d", "sharedcon", encoder=tiny_model, epochs=1)
    assert relook.queue("d", "disagreement").empty
    assert relook.scores("d").error_score.notna().all() == (len(labels) > 1)
    assert relook.forecast("d").wrong is None


def test_an_options_reasons_name_the_option(posts, run_here):
    posts["label"] = np.where(posts.label == 5, "insult;rude", "rude")
    posts.loc[4, "label"] = "rude"
    relook.import_data(posts.assign(label=posts.label.str.split(";")), "d", several_labels="keep")
    run_here("d")
    reason = relook.queue("d", "errors").set_index("id").reason.p4
    assert reason.startswith("Its only vote is not “insult”, but it reads")
    assert "more like posts labelled “insult”" in reason
