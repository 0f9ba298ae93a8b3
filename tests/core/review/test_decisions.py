import pandas as pd
import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st
from support.schemes import BROKEN, import_scheme

import relook
from relook.core.review import dealing
from relook.core.review.queues import as_items
from relook.core.services import reviewing
from relook.core.services.users import User
from relook.core.store import decisions, reviewers, tables
from relook.core.store.datasets import find, post_ids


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


@pytest.mark.databases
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
    assert (post().label, post().tied) == ("hate", 1)


def test_implications_are_rewritten_and_dropped_without_touching_the_post():
    relook.decide("d", "p", "rewrite", implication="They are a pest", text="They are unwanted")
    assert (post().implications, post().status) == (["They are unwanted"], "")
    relook.decide("d", "p", "drop", implication="They are unwanted")
    assert post().implications == []
    assert relook.undo("d") and relook.undo("d")
    assert post().implications == ["They are a pest"]


@pytest.mark.databases
def test_a_rewrite_keeps_both_wordings_and_a_keep_of_the_old_one_restores_it():
    old, new = "They are a pest", "They are unwanted"
    relook.decide("d", "p", "rewrite", implication=old, text=new, reviewer="ann")
    relook.decide("d", "p", "keep", implication=new, reviewer="bo")
    assert relook.history("d")[["implication", "text"]].values.tolist() == [[old, new], [new, ""]]
    wordings = ["original_implications", "implications", "implication_changes"]
    assert post()[wordings].tolist() == [[old], [new], ["rewritten by ann"]] and not conflict()
    relook.decide("d", "p", "keep", implication=old, reviewer="cy")
    assert post()[wordings].tolist() == [[old], [old], []] and conflict()


def test_a_keep_from_a_card_that_was_dealt_before_a_rewrite_is_of_the_old_wording(dataset):
    relook.decide("d", "p", "rewrite", implication="They are a pest", text="New", reviewer="ann")
    decisions.record(dataset, [1], "keep", "bo", implication_id=1, seen=1)
    assert post().implications == ["New"]
    decisions.record(dataset, [1], "keep", "cy", implication_id=1, seen=0)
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


def conflict():
    return bool(relook.history("d").conflict.any())


@pytest.mark.databases
def test_a_conflict_needs_two_reviewers_who_differ_and_ends_when_overruled():
    relook.decide("d", "p", "keep", reviewer="ann")
    relook.decide("d", "p", "relabel", label="ok", reviewer="ann")
    relook.decide("d", "p", "keep", reviewer="bo")
    relook.decide("d", "p", "skip", reviewer="cy")
    assert not conflict() and "cy" not in set(relook.history("d").reviewer)
    relook.decide("d", "p", "relabel", label="hate", reviewer="cy")
    assert conflict() and post().label == "hate"
    relook.decide("d", "p", "relabel", label="ok", reviewer="lead", overrule=True)
    assert not conflict() and post().label == "ok"
    assert relook.undo("d", "lead") and conflict()
    assert relook.undo("d", "cy") and not conflict()


@pytest.mark.databases
def test_a_bulk_decision_undoes_as_one_and_is_all_or_nothing():
    relook.decide("d", "q", "contest")
    relook.decide("d", ["p", "q"], "relabel", label="ok")
    assert relook.export("d").status.tolist() == ["relabelled", "kept"]
    assert relook.undo("d") and relook.export("d").status.tolist() == ["", "contested"]
    relook.import_data(pd.DataFrame({"id": ["r"], "text": ["No votes"]}), "d")
    with pytest.raises(relook.RelookError, match="the posts that have none"):
        relook.decide("d", ["p", "r"], "keep")
    assert len(relook.history("d")) == 3


@pytest.mark.databases
def test_a_decision_that_arrives_twice_counts_once_even_after_its_undo(dataset):
    for _ in range(2):
        decisions.record(dataset, [1], "send", "ann", token="once")
        decisions.undo(dataset, "ann", "once")
    assert len(relook.history("d")) == 1 and post().status == ""


@given(st.integers(1, 120), st.lists(st.integers(0, 3), min_size=4, max_size=10))
def test_hands_never_overlap_and_nobody_goes_without_while_posts_are_spare(count, turns):
    hands = {}
    for reviewer in turns:
        others = [(p, r, n) for r, own in hands.items() if r != reviewer for n, p in enumerate(own)]
        others = pd.DataFrame(others, columns=["post_id", "reviewer", "place"]).astype(
            {"place": int}
        )
        showing = next(iter(hands.get(reviewer, [])), None)
        mine = dealing.share(list(range(count)), others.set_index("post_id"), showing)
        assert not set(mine) & set(others.post_id[others.place == 0])
        assert mine or count <= others.reviewer.nunique()
        assert showing is None or mine[0] == showing
        hands = {r: [p for p in own if p not in mine] for r, own in hands.items()} | {
            reviewer: mine
        }


@pytest.mark.databases
def test_posts_come_back_from_a_reviewer_who_left(dataset, monkeypatch):
    def dealt(reviewer):
        return dealing.deal(dataset, reviewer, "errors", as_items([1, 2])).post_id.tolist()

    assert (dealt("ann"), dealt("bo"), dealt("ann")) == ([1, 2], [2], [1])
    monkeypatch.setattr(reviewers, "LEASE_SECONDS", -1)
    assert (dealt("bo"), dealt("ann")) == ([2], [1, 2])
    decisions.record(dataset, [1], "skip", "ann", queue="errors")
    assert (dealt("ann"), dealt("bo")) == ([2, 1], [1, 2])


@pytest.mark.databases
def test_a_note_that_no_database_could_store_does_not_block_its_decision():
    relook.decide("d", "p", "contest", note="a\0b\ud83d")
    assert post().note == "ab?"


def test_an_answer_that_a_card_left_alone_yields_to_later_votes_and_decisions(workspace):
    import_scheme()
    user = User(workspace, "ann")
    dataset = find(workspace, "q")
    (post_id,) = post_ids(dataset, [BROKEN])
    rude, mockery, threat, _ = dataset.parts
    card = {rude: ("keep", "no"), mockery: ("send", ""), threat: ("relabel", "no")}
    assert reviewing.still_meant(user, dataset, post_id, 0, card) == card

    relook.decide("q", BROKEN, "keep", question="kinds", reviewer="bo")
    assert list(reviewing.still_meant(user, dataset, post_id, 0, card)) == [rude, threat]
    assert reviewing.still_meant(user, dataset, post_id, 2, card) == card
    relook.import_data(pd.DataFrame({"id": BROKEN, "annotator": [*"wxyz"], "rude": "yes"}), "q")
    assert list(reviewing.still_meant(user, dataset, post_id, 2, card)) == [mockery, threat]
