import numpy as np
import pandas as pd
import pytest

import relook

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


def panel(ordered=(), **labels):
    votes = pd.DataFrame(labels).astype(int).rename_axis("id").melt(ignore_index=False)
    votes = votes.set_axis(["annotator", "label"], axis=1).reset_index()
    relook.import_data(votes.assign(text="post " + votes.id.astype(str)), "d", ordered=ordered)
    return relook.annotators("d").set_index("annotator").pattern


def test_careless_annotators_are_told_from_those_who_see_things_differently():
    rng = np.random.default_rng(0)
    harm, other = rng.normal(size=(2, 400))

    def reads(what, bar):
        return what + rng.normal(0, 0.4, 400) > bar

    patterns = panel(
        **{f"usual {n}": reads(harm, 0.5) for n in range(14)},
        strict=reads(harm, -0.5),
        contrary=reads(-harm, 0),
        one_of_two=reads(other, 0.5),
        two_of_two=reads(other, 0.5),
        coin=rng.random(400) < 0.3,
        asleep=np.zeros(400),
    )
    assert patterns[["coin", "asleep"]].tolist() == [
        "answers look random",
        "nearly always one answer",
    ]
    assert set(patterns[["strict", "contrary", "one_of_two", "two_of_two"]]) == {
        "a view of their own"
    }
    assert set(patterns.filter(like="usual")) == {"in line with the others"}


def test_a_preview_without_someone_changes_nothing():
    panel(a=[1, 1, 1, 1], b=[1, 0, 0, 1], c=[0, 0, 1, 1])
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
    people = relook.annotators("d").sort_values("annotator")
    assert set(people.pattern) <= {"a view of their own", "in line with the others"}
    assert (people.strictness > 0).tolist() == [False] * 3 + [True] * 3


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
    patterns = panel("label", **raters)
    assert patterns[["r0", "dice"]].tolist() == ["a view of their own", "answers look random"]
    assert set(patterns.drop(["r0", "dice"])) == {"in line with the others"}
