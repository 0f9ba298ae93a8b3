"""Datasets that break similar products: import, scan and every page have to work."""

import pandas as pd
import pytest
from support.pages import app_of, run

import relook
from relook.core.choices import QUEUES

TIE = [("t", "torn", who, label) for who, label in zip("abcd", "xxyy", strict=True)]


def labelled(texts, labels):
    return [(str(n), texts[n], "a", label) for n, label in enumerate(labels)]


CASES = {
    "classes of 50, 50 and 1": lambda texts: labelled(texts, "x" * 50 + "y" * 50 + "z"),
    "one class": lambda texts: labelled(texts, "x" * 20),
    "three posts": lambda texts: labelled(texts, "xyx"),
    "one post": lambda texts: labelled(texts, "x"),
    "no labels": lambda texts: labelled(texts, [""] * 10),
    "one who only skipped": lambda texts: [*labelled(texts, "xy" * 10), ("0", texts[0], "b", "")],
    "a tie": lambda texts: labelled(texts, "xy" * 10) + TIE,
    "only a tie": lambda texts: TIE,
    "identical posts": lambda texts: labelled(["same"] * 40, "xxxy" * 10),
}


def load(rows, name="d", **more):
    relook.import_data(
        pd.DataFrame(rows, columns=["id", "text", "annotator", "label"]).assign(**more), name
    )


def every_page_runs():
    for view in (
        "overview",
        "posts",
        "clusters",
        "rounds",
        "annotators",
        "map",
        "export",
        "datasets",
        "importing",
        "review",
    ):
        app = run(app_of(view))
    for title in app.segmented_control[0].options if app.segmented_control else ():
        run(app.segmented_control[0].set_value(title))


@pytest.mark.parametrize("case", CASES)
def test_works(sample, tiny_model, run_here, case):
    rows = CASES[case](sample.text.unique())
    load(rows, implication="they are odd")
    run_here("d", encoder=tiny_model)
    assert len(relook.scores("d")) == len({row[0] for row in rows})
    for queue in QUEUES:
        assert relook.queue("d", queue, top=500).score.between(0, 1).all()
    every_page_runs()


def test_pages_work_before_a_scan_and_with_only_a_test_split(sample, tiny_model, run_here):
    load(labelled(sample.text.unique(), "xy" * 10), split="test")
    every_page_runs()
    run_here("d", encoder=tiny_model)
    assert relook.scores("d").error_score.notna().all()
    every_page_runs()


def test_a_tie_is_a_tie_in_every_order(sample, tiny_model, run_here):
    others = labelled(sample.text.unique(), "xy" * 10)
    for name, rows in {"d": TIE, "reversed": TIE[::-1]}.items():
        load(others + rows, name)
        run_here(name, encoder=tiny_model)
        tie = relook.scores(name).iloc[-1]
        assert (tie.label, tie.tied, tie.votes, tie.likely_disagreement) == (
            "",
            1,
            "2 for x, 2 for y",
            1,
        )
    pd.testing.assert_frame_equal(relook.scores("d"), relook.scores("reversed"))


def test_identical_posts_with_mixed_labels_are_flagged_as_conflicting(sample, tiny_model, run_here):
    texts = ["Same again", "same again!"] * 5 + list(sample.text.unique()[:20])
    load(labelled(texts, "x" * 8 + "yy" + "xy" * 10))
    run_here("d", encoder=tiny_model)
    errors, disagreement = (
        relook.queue("d", name).set_index("id") for name in ("errors", "disagreement")
    )
    assert set(errors.index[:2]) == {"8", "9"} and "0" not in errors.index
    assert "one of 10 identical posts with conflicting labels" in errors.reason["8"]
    assert disagreement.reason[[str(n) for n in range(10)]].str.contains("conflicting").all()
