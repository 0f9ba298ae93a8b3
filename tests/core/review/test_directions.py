"""Each direction of the errors queue is judged, dealt and learned from on its own."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import relook
from relook.core.flags import noise
from relook.core.review.directions import Errors


def simulated(rare, apart, over_called=0.0, missed=0.0, size=5000):
    """One vote a post, and the exact chance of each label given a normal feature."""
    rng = np.random.default_rng(0)
    truth = np.arange(size) < rare * size
    feature = rng.normal(apart * truth)
    true_chance = expit(np.log(rare / (1 - rare)) + apart * feature - apart**2 / 2)
    chance = over_called + (1 - over_called - missed) * true_chance
    slipped = rng.random(size) < np.where(truth, missed, over_called)
    return np.column_stack([1 - chance, chance]), (truth ^ slipped).astype(int), slipped


def wrong_votes(chances, labels, label):
    return noise.wrong_votes(chances, labels, np.flatnonzero(labels == label), label, 1 - label)


@pytest.mark.parametrize("rare", [0.02, 0.24])
def test_a_clean_label_is_spared_though_the_model_doubts_much_of_it(rare):
    chances, labels, _ = simulated(rare, apart=1.7)
    assert (chances[labels == 1, 1] < 0.5).mean() > 0.35
    assert wrong_votes(chances, labels, 1) <= 0.06 * labels.sum()


@pytest.mark.parametrize(("over_called", "missed"), [(0.08, 0), (0, 0.25), (0.03, 0.15)])
def test_each_directions_noise_is_recovered(over_called, missed):
    chances, labels, slipped = simulated(0.3, 4, over_called, missed)
    for label in (0, 1):
        planted = slipped[labels == label].sum()
        assert wrong_votes(chances, labels, label) == pytest.approx(planted, rel=0.3, abs=10)


@given(st.floats(0.02, 0.5), st.floats(0.01, 4), st.floats(0, 0.1))
def test_no_more_are_flagged_than_read_like_the_rival(rare, apart, slips):
    chances, labels, _ = simulated(rare, apart, slips, slips, size=600)
    odds = chances[:, 0] / chances[:, 1] * chances[:, 1].mean() / chances[:, 0].mean()
    assert 0 <= wrong_votes(chances, labels, 1) <= (odds[labels == 1] >= 2).sum()


def queue_with(verdicts, checked=False):
    """Two directions in turn, with 60 flags each. The first has these verdicts."""
    items = pd.DataFrame({"score": np.linspace(0.9, 0.2, 200), "flagged": np.arange(200) < 120})
    items["from_label"], items["to_label"] = ["a", "b"] * 100, ["b", "a"] * 100
    items["verdict"] = pd.Series(verdicts, np.arange(len(verdicts)) * 2, float)
    return Errors.of(items.assign(settled=items.verdict.notna(), checked=checked))


def test_a_direction_is_judged_by_its_own_later_verdicts():
    first, second = queue_with([1, 0] * 10).directions
    assert (first.open, first.reviewed, first.confirmed) == (40, 20, 10)
    assert 0.2 < first.expected < 0.5 and not first.spent
    assert np.isnan(second.expected) and second.state == "60 open"
    assert queue_with([1] * 20).directions[0].expected > 0.85
    assert not queue_with([0] * 5).directions[0].spent

    dried_up = queue_with([1] * 20 + [0] * 20)
    assert dried_up.directions[0].state.endswith("(50%); going on no longer pays")
    assert "".join(dried_up.open_items(False).from_label) == "b" * 60 + "a" * 20


def test_verdicts_move_a_checked_forecast_only_in_their_direction():
    before, after = (queue_with(verdicts, True).items for verdicts in ([], [0] * 12))
    assert before.chance.equals(before.score.rename("chance"))
    assert (after.chance < before.chance / 2).tolist() == [True, False] * 100


@pytest.fixture
def planted(sample):
    """The sample's posts with their true labels, and a word that mostly gives the label away."""
    rng, texts = np.random.default_rng(0), sample.text.unique()[:900]
    rude = np.arange(900) % 3 == 0
    cues = np.where(rude ^ (rng.random(900) < 0.02), " scoundrel", " kindly")
    labels = np.where(rude, "rude", "calm")
    return pd.DataFrame({"id": np.arange(900).astype(str), "text": texts + cues, "label": labels})


def test_a_review_from_both_directions_to_its_forecast(planted, run_here):
    slipped = np.random.default_rng(1).random(900) < 0.12
    flipped = planted.label.map({"rude": "calm", "calm": "rude"})
    relook.import_data(planted.assign(label=flipped.where(slipped, planted.label)), "d")
    run_here("d")
    flags = relook.queue("d", "errors")
    assert slipped[flags.id.astype(int)].mean() > 0.75
    assert (flags.label[:40].values != flags.label[1:41].values).all()
    assert (flags.suggested_label != flags.label).all()
    assert not flags.reason.str.contains("%|annotators").any()
    assert not set(flags.id) & set(relook.queue("d", "disagreement").id[:1])
    forecast = relook.forecast("d")
    assert forecast.found is None
    assert {one.from_label: one.open for one in forecast.directions} == dict(
        flags.label.value_counts()
    )

    relook.decide("d", relook.queue("d", "errors", 15, label="rude").id, "keep")
    missed = relook.queue("d", "errors", 12, suggested_label="rude").id
    relook.decide("d", missed[:10], "relabel", label="rude")
    relook.decide("d", missed[10:], "send")
    forecast = relook.forecast("d", 10)
    assert forecast.wrong is None and forecast.found > 7
    assert "0 of 15 confirmed (0%); going on no longer pays" in str(forecast)
    assert "10 of 10 confirmed" in str(forecast)
    assert set(relook.queue("d", "errors").label[:10]) == {"calm"}
    agreeing = planted[planted.id.isin(missed[:10])].assign(label="rude")
    relook.import_data(pd.concat(agreeing.assign(annotator=who) for who in "ab"), "d")
    assert "10 of 10 confirmed" in str(relook.forecast("d"))
    with pytest.raises(relook.RelookError, match="'nice' is not a label here"):
        relook.queue("d", "errors", label="nice")
    with pytest.raises(relook.RelookError, match="Only the errors queue"):
        relook.queue("d", "disagreement", label="calm")


@pytest.mark.slow
@pytest.mark.parametrize("revoted", [0, 60])
def test_a_rare_label_that_is_hard_to_learn_is_spared(sample, run_here, revoted):
    """Also once other posts have several votes, which say nothing about the rare label."""
    posts = sample.drop_duplicates("text")[["id", "text"]].reset_index(drop=True)
    posts["label"] = np.where(posts.index % 2, "calm", "spam")
    posts["text"] += np.where(posts.index % 2, " kindly", " discount")
    posts.loc[1:80:2, "label"] = "threat"
    posts.loc[1:500:2, "text"] += " or else"
    again = posts.tail(revoted).assign(annotator="second")
    again.loc[again.index[::10], "label"] = "calm"
    relook.import_data(pd.concat([posts.assign(annotator="first"), again]), "d")
    run_here("d")
    assert (relook.scores("d").query("label == 'threat'").error_score > 0.25).sum() > 30
    assert len(relook.queue("d", "errors", label="threat")) <= 4
    assert bool(relook.forecast("d").lacking) != bool(revoted)


def test_the_disagreement_queue_leads_with_what_the_errors_queue_lacks(sample, run_here):
    relook.import_data(sample[sample.groupby("id").cumcount() < 3], "d")
    run_here("d")
    errors, split = relook.queue("d", "errors"), relook.queue("d", "disagreement")
    repeated = split.id.isin(errors.id)
    assert repeated.any() and repeated.is_monotonic_increasing and not repeated[:30].any()
    assert split.reason.str.contains("flagged as wrong too").equals(repeated)
