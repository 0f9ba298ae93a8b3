import numpy as np
import pandas as pd
import pytest

import relook
from relook.core.review.patterns import summary

# Krippendorff's own example (2011): four coders, twelve units, and an alpha of 0.743.
EXAMPLE = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def example():
    rows = [
        (unit, f"post {unit}", coder, label)
        for coder, labels in enumerate(EXAMPLE)
        for unit, label in enumerate(labels)
        if label != "."
    ]
    return pd.DataFrame(rows, columns=["id", "text", "annotator", "label"])


def test_alpha_is_the_published_one():
    relook.import_data(example(), "d")
    assert relook.agreement("d") == pytest.approx(0.743, abs=5e-4)
    first = relook.annotators("d", strict_about="3").set_index("annotator").loc["0"]
    # Units 2, 6 and 8 are those on which the others do not all agree with the first coder.
    assert first.agreement == pytest.approx((6 + 2 / 3 + 0 + 2 / 3) / 9)
    assert first.strictness == pytest.approx(-2 / 3 / 9)
    assert first.low < first.agreement < first.high and first.pattern.startswith("too few")


def test_single_votes_give_no_alpha_and_no_verdict():
    relook.import_data(pd.DataFrame({"text": ["a", "b"], "label": [0, 1], "annotator": "x"}), "d")
    assert relook.agreement("d") is None and relook.annotators("d").shared.tolist() == [0]


def people(ordered=(), **labels):
    votes = pd.DataFrame(labels).astype(int).rename_axis("id").melt(ignore_index=False)
    votes = votes.set_axis(["annotator", "label"], axis=1).reset_index()
    relook.import_data(votes.assign(text="post " + votes.id.astype(str)), "d", ordered=ordered)
    return relook.annotators("d").set_index("annotator")


def named(found):
    return set(found.index[found.careless == 1])


def test_careless_annotators_are_told_from_those_who_see_things_differently():
    rng = np.random.default_rng(0)
    harm, other = rng.normal(size=(2, 400))

    def reads(what, bar):
        return what + rng.normal(0, 0.4, 400) > bar

    found = people(
        **{f"usual {n}": reads(harm, 0.5) for n in range(14)},
        strict=reads(harm, -0.5),
        lenient=reads(harm, 2.1),
        contrary=reads(-harm, 0),
        one_of_two=reads(other, 0.5),
        two_of_two=reads(other, 0.5),
        coin=rng.random(400) < 0.3,
        half=np.where(rng.random(400) < 0.5, rng.random(400) < 0.5, reads(harm, 0.5)),
        asleep=np.zeros(400),
    )
    assert named(found) == {"coin", "half", "asleep"} and set(found.careless) == {0, 1}
    assert found.pattern[found.pattern != "in line with the others"].to_dict() == {
        "coin": "answers look random",
        "half": "often guesses",
        "asleep": "nearly always one answer",
        "strict": "chooses “1” more often",
        "lenient": "chooses “1” less often",
        "contrary": "answers the opposite of the others",
        "one_of_two": "sides with a minority",
        "two_of_two": "sides with a minority",
    }
    assert 0.3 < found.guessing_low["half"] < 0.5 <= found.guessing_high["half"] < 0.7
    assert found.guessing_high["strict"] < 0.2 and found.strictness_low["strict"] > 0.25
    assert found.guessing[["contrary", "one_of_two"]].isna().all()


def test_of_two_annotators_neither_can_be_blamed():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.4
    found = people(good=truth, bad=np.where(rng.random(300) < 0.6, rng.random(300) < 0.4, truth))
    assert not named(found) and found.guessing.isna().all()
    assert summary(found.reset_index()).startswith("There are too few shared votes")


@pytest.mark.parametrize("ordered", [(), "label"])
def test_where_all_votes_are_the_same_there_is_no_estimate(ordered):
    found = people(ordered, **dict.fromkeys("abc", np.ones(40)))
    assert not named(found) and found.guessing.isna().all()


def votes_of(rng, truth, labels, guessing):
    """Five people who are right on nine posts in ten, and guess as well on these shares."""
    rows = []
    for who, share in enumerate(guessing):
        guesses = rng.random(len(truth)) < 1 - 0.9 * (1 - share)
        given = np.where(guesses, rng.choice(labels, len(truth)), truth)
        rows.append(pd.DataFrame({"id": range(len(truth)), "annotator": f"p{who}", "label": given}))
    return pd.concat(rows).assign(text=lambda votes: "post " + votes.id.astype(str))


def test_a_guesser_among_many_labels_is_named_and_a_habit_is_not():
    rng, labels = np.random.default_rng(0), list("abcdefghijkl")
    votes = votes_of(rng, rng.choice(labels, 300), labels, [0, 0, 0, 0, 0.5])
    votes["label"] = votes.label.mask((votes.annotator == "p0") & (votes.label == "b"), "a")
    relook.import_data(votes, "d")
    found = relook.annotators("d").set_index("annotator")
    assert named(found) == {"p4"} and 0.35 < found.guessing["p4"] < 0.65
    assert summary(found.reset_index()) == "1 annotator looks careless: 'p4'."


def test_several_answers_give_one_verdict_a_person():
    rng, ticks = np.random.default_rng(0), ["none", "a", "b", "c", "a|b", "a|c", "b|c", "a|b|c"]
    votes = votes_of(rng, rng.choice(ticks[:5], 200), ticks, [0, 0, 0, 0, 0.5])
    given = votes.label.str.split("|")
    # Never to tick one option is a lean.
    given = [
        [o for o in own if (who, o) != ("p0", "c")] or ["none"]
        for who, own in zip(votes.annotator, given, strict=True)
    ]
    relook.import_data(votes.assign(label=given), "d", several_labels="keep")
    found = relook.annotators("d").set_index("annotator")
    assert named(found) == {"p4"} and found.careless["p4"].tolist() == [1, 1, 1]
    assert found.guessing["p4"].nunique() == 1
    assert found[found.option == "c"].pattern["p0"] == "chooses “c” less often"


def test_answering_a_round_on_doubted_posts_is_not_careless(tiny_model, run_here):
    rng = np.random.default_rng(0)
    truth = rng.choice(["x", "y"], 600)
    votes = votes_of(rng, truth, ["x", "y"], [0] * 5)
    # Half of the posts that are asked about again have one vote, which is wrong.
    votes = votes[(votes.id >= 100) | (votes.annotator == "p" + (votes.id % 5).astype(str))]
    votes["label"] = np.where(
        votes.id < 50, np.where(truth[votes.id] == "x", "y", "x"), votes.label
    )
    relook.import_data(votes, "d")
    run_here("d", encoder=tiny_model)
    relook.plan_round("d", posts=[*range(100)], each=1, link=True)
    relook.round_answers(
        "d", pd.DataFrame({"post_id": range(100), "annotator": "new", "label": truth[:100]})
    )
    found = relook.annotators("d").set_index("annotator")
    assert not named(found) and found.shared["new (round 1)"] == 100


def test_a_careless_vote_counts_for_less_in_the_score_but_not_in_the_label(tiny_model, run_here):
    rng = np.random.default_rng(0)
    votes = votes_of(rng, rng.choice(["x", "y"], 200), ["x", "y"], [0, 0, 0, 0, 0.7])
    alone = [(post, f"p{post % 5}", "x", f"post {post}") for post in range(200, 250)]
    relook.import_data(pd.concat([votes, pd.DataFrame(alone, columns=votes.columns)]), "d")
    run_here("d", encoder=tiny_model)
    scores = relook.scores("d").astype({"id": int}).query("id >= 200")
    theirs = scores.id % 5 == 4
    assert set(scores.label) == {"x"}
    assert scores.error_score[theirs].min() > 1.5 * scores.error_score[~theirs].median()


def test_a_preview_without_someone_changes_nothing():
    people(a=[1, 1, 1, 1], b=[1, 0, 0, 1], c=[0, 0, 1, 1])
    relook.decide("d", "2", "keep")
    before = relook.export("d")
    assert relook.labels_without("d", "a")[["id", "label", "label_without"]].values.tolist() == [
        ["0", "1", ""]
    ]
    assert relook.export("d").equals(before)
    with pytest.raises(relook.RelookError, match="No annotator"):
        relook.labels_without("d", "z")


def test_neither_of_hs_brexits_groups_is_called_careless(public_data):
    relook.import_data(sorted(public_data.glob("lewidi/HS-Brexit_*")), "d")
    found = relook.annotators("d").sort_values("annotator")
    assert not named(found) and (found.strictness > 0).tolist() == [False] * 3 + [True] * 3


def test_the_samples_careless_annotator_is_named(sample):
    relook.import_data(sample, "d")
    assert named(relook.annotators("d").set_index("annotator")) == {"sim-8"}


def test_on_a_scale_agreement_goes_by_distance():
    relook.import_data(example(), "d", ordered="label")
    assert relook.agreement("d") == pytest.approx(0.849, abs=5e-4)  # his interval figure
    first = relook.annotators("d").set_index("annotator").loc["0"]
    # The others give 2, 3 and 2 to its 2; 2, 3 and 4 to its 1; and 1, 2 and 1 to its 1.
    assert first.strictness == pytest.approx(-(1 / 3 + 2 + 1 / 3) / 9)
    assert first.agreement == pytest.approx(1 - (1 / 3 + 2 + 1 / 3) / 9 / 4)


def test_a_harsh_rater_is_told_from_a_random_one():
    rng = np.random.default_rng(0)
    harm = rng.normal(4, 2, 200)
    ratings = {n: (harm + rng.normal(3 * (n == 0), 1, 200)).clip(0, 10) for n in range(16)}
    raters = {f"r{n}": own for n, own in ratings.items()} | {"dice": rng.integers(9, size=200)}
    found = people("label", **raters)
    assert found.pattern[["r0", "dice"]].tolist() == ["rates higher", "answers look random"]
    assert set(found.pattern.drop(["r0", "dice"])) == {"in line with the others"}
