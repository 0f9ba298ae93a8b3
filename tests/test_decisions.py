from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import sqlalchemy as sa

import relook
from relook.core.store import results, runs, tables
from relook.core.store.datasets import find


def vote(**labels_by_annotator):
    rows = [
        ("p", "They again", who, label, "They are a pest")
        for who, label in labels_by_annotator.items()
    ]
    columns = ["id", "text", "annotator", "label", "implication"]
    relook.import_data(
        pd.DataFrame([*rows, ("q", "Nice day", "a", "ok", "")], columns=columns), "d"
    )


def post():
    return relook.export("d").set_index("id").loc["p"]


@pytest.fixture(autouse=True)
def dataset(workspace):
    vote(a="hate", b="hate", c="ok")
    return find(workspace, "d")


def test_the_latest_decision_gives_the_label_and_undo_walks_back(workspace):
    relook.decide("d", "p", "relabel", label="OK", note="sarcasm", reviewer="lead")
    assert post()[["label", "original_label", "status", "reviewer", "note"]].tolist() == [
        *("ok", "hate", "relabelled", "lead", "sarcasm")
    ]
    relook.decide("d", "p", "contest", reviewer="lead")
    assert (post().label, post().status) == ("ok", "contested")
    assert not relook.undo("d", "someone else")
    assert relook.undo("d", "lead") and (post().label, post().status) == ("ok", "relabelled")
    assert relook.undo("d", "lead") and (post().label, post().status) == ("hate", "")
    assert not relook.undo("d", "lead")
    with workspace.reading() as connection:
        log = connection.scalars(sa.select(tables.decisions.c.action)).all()
    assert log == ["relabel", "contest", "undo", "undo"]


def test_later_votes_reopen_a_post_only_when_they_outvote_the_decision():
    relook.decide("d", "p", "keep")
    relook.decide("d", "p", "relabel", label="ok")
    vote(d="ok")
    assert (post().label, post().status) == ("ok", "relabelled")
    vote(e="hate", f="hate")
    assert (post().label, post().status) == ("hate", "")


def test_a_sent_post_leaves_the_relabel_queue_when_votes_arrive():
    relook.decide("d", "p", "send", note="unclear")
    assert relook.export("d", "relabel")[["id", "note"]].values.tolist() == [["p", "unclear"]]
    vote(d="ok")
    assert relook.export("d", "relabel").empty
    assert (post().label, post().tied) == ("", 1)


def test_implications_are_rewritten_and_dropped_without_touching_the_post():
    relook.decide("d", "p", "rewrite", implication="They are a pest", text="They are unwanted")
    assert (post().implications, post().status) == (["They are unwanted"], "")
    relook.decide("d", "p", "drop", implication="They are unwanted")
    assert post().implications == []
    assert relook.undo("d") and relook.undo("d")
    assert post().implications == ["They are a pest"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"id": "x", "action": "keep"}, "no post with the id 'x'"),
        ({"id": "p", "action": "relabel", "label": "spam"}, "'spam' is not a label"),
        ({"id": "p", "action": "drop"}, "no action on a post"),
        ({"id": "p", "action": "rewrite", "implication": "They are a pest"}, "needs some text"),
    ],
)
def test_a_bad_decision_is_refused_and_not_logged(arguments, message):
    with pytest.raises(relook.RelookError, match=message):
        relook.decide("d", **arguments)
    assert not relook.undo("d")


def test_two_reviewers_save_while_a_job_publishes(workspace, dataset):
    run_id = runs.create_job(workspace, dataset.id, [(runs.Kind.MAP, {})])
    spots = pd.DataFrame({"post_id": range(60_000), "x": 0.0, "y": 0.0})

    def review(name):
        for _ in range(10):
            relook.decide("d", "p", "contest", reviewer=name)
            if run := runs.latest(dataset, runs.Kind.MAP):
                assert len(results.coordinates(workspace, run)) == len(spots)

    with ThreadPoolExecutor() as pool:
        publishing = pool.submit(results.publish, workspace, run_id, {}, coordinates=spots)
        list(pool.map(review, ["one", "two"]))
        publishing.result()
    with workspace.reading() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(tables.decisions)) == 20
