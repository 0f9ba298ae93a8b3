"""Which batch brought a post, and which batch is unlike the others."""

import pandas as pd
import pytest
from support.weeks import import_weeks, inverted, week
from typer.testing import CliRunner

import relook
from relook.cli import app


def findings():
    return relook.slices("d", "batch").groupby("slice").unlike_others.first().to_dict()


@pytest.mark.databases
def test_a_post_belongs_to_the_first_batch_that_counts_and_gives_it():
    first, second = week(1, 10), week(2, 6)
    import_weeks(first)
    import_weeks(week(3, 4), name="other")
    import_weeks(first[:3].assign(site="forum"), second)

    def sizes():
        return relook.slices("d", "batch").groupby("slice").posts.first().to_dict()

    assert sizes() == {1: 10, 3: 6}
    relook.undo_batch("d", 1)
    assert sizes() == {2: 3, 3: 6}


def test_faulty_batches_are_named_until_mended_and_honest_ones_are_not(run_here, tiny_model):
    shifted = week(4, 80).assign(label=week(9, 80).label)
    honest = week(2, 80, hostile=0.85, subject="football club"), week(6, 40, hostile=1)
    one_label = inverted(week(5, 30, hostile=0))
    import_weeks(week(1, 400), honest[0], inverted(week(3, 50)), shifted, one_label, honest[1])
    assert set(findings().values()) == {""}
    run_here("d", encoder=tiny_model)
    assert findings() == {1: "", 2: "", 3: "inverted", 4: "unrelated", 5: "contradicted", 6: ""}
    assert "Batch 3 looks inverted" in CliRunner().invoke(app, ["slices", "d", "--by=batch"]).stderr

    ids = relook.scores("d").set_index("text").id
    for label, posts in week(3, 50).groupby("label"):
        relook.decide("d", ids[posts.text].tolist(), "relabel", label=label)
    assert findings()[3] == ""


def test_of_two_equal_batches_that_contradict_each_other_the_later_is_named(run_here, tiny_model):
    import_weeks(week(1, 100))
    run_here("d", encoder=tiny_model)
    assert findings() == {1: ""}
    import_weeks(inverted(week(2, 100)))
    assert findings() == {1: "", 2: ""}  # no scan has met it
    run_here("d", encoder=tiny_model)
    assert findings() == {1: "", 2: "inverted"}


def votes_of(annotator, posts):
    return posts.assign(id=posts.text, annotator=annotator)


@pytest.mark.databases
def test_inverted_votes_on_earlier_posts_are_named_and_corrections_are_not(run_here, tiny_model):
    truth = week(1, 300)
    with_errors = pd.concat([inverted(truth[:30]), truth[30:]])
    corrections, honest = votes_of("bob", truth[:30]), votes_of("eve", truth[200:])
    swapped = pd.concat(votes_of(name, inverted(truth[220:280])) for name in ("cy", "di", "ed"))
    import_weeks(votes_of("ann", with_errors), corrections, swapped, honest)
    run_here("d", encoder=tiny_model)
    assert findings() == {1: "", 3: "inverted"}
    for label, posts in truth[220:280].groupby("label"):
        relook.decide("d", posts.text.tolist(), "relabel", label=label)
    assert findings() == {1: ""}


def test_a_post_that_came_without_a_label_counts_for_the_batch_that_gave_it_one(
    run_here, tiny_model
):
    truth = week(1, 300)
    posts = truth[["text"]].assign(id=truth.text)
    import_weeks(posts, votes_of("ann", truth[:250]), votes_of("bob", inverted(truth[250:])))
    run_here("d", encoder=tiny_model)
    assert findings() == {1: "", 3: "inverted"}
