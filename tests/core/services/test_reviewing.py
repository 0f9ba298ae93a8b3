"""A decision settles its own concern, and evidence finds its post by id."""

import pandas as pd
import pytest
from support.data import built_once, stored
from support.leaks import import_leaks, listed

import relook
from relook.core.choices import Concern
from relook.core.flags import duplicates
from relook.core.review.queues import as_items
from relook.core.services import Kind, reviewing
from relook.core.services.users import Role, User
from relook.core.store import datasets, results, runs


@pytest.fixture
def user(workspace):
    return User(workspace, "ann", Role.REVIEWER)


@pytest.fixture
def leaks(sample, run_here, tiny_model, workspace):
    def scan():
        import_leaks(sample)
        run_here("d", encoder=tiny_model)

    built_once(workspace, scan)
    return datasets.find(workspace, "d")


def test_a_leak_stays_listed_until_it_is_accepted(leaks, user, run_here, tiny_model):
    for action in ("contest", "keep", "send"):
        relook.decide("d", "leak", action)
        assert "leak" in listed()
    before = relook.export("d")
    relook.decide("d", "leak", "accept", reviewer="bob")
    assert "leak" not in listed() and relook.export("d").equals(before)
    assert relook.history("d", "leak").action.tolist() == ["contest", "keep", "send", "accept"]
    assert reviewing.conflicts(user, leaks).empty
    run_here("d", encoder=tiny_model)
    assert "leak" not in listed()
    relook.undo("d", "bob")
    assert "leak" in listed()


def test_a_clash_with_a_leak_needs_both_settled_in_either_order(leaks, user):
    def progress():
        return reviewing.review(user, leaks, "duplicates").progress

    relook.decide("d", ["both", "leak"], "accept")
    assert "both" in listed() and (progress().settled, progress().confirmed) == (1, 0)
    relook.undo("d")
    relook.decide("d", "both source", "relabel", label="calm")
    assert "both" in listed() and "both source" not in listed()
    relook.decide("d", "both", "accept")
    assert "both" not in listed() and progress().settled == progress().confirmed == 2


def test_a_clash_with_one_duplicate_does_not_hide_a_leak_from_another(leaks):
    item = relook.queue("d", "duplicates").set_index("id").loc["third"]
    assert item.duplicate_id == "third clash" and "gives this test post away" in item.reason
    relook.decide("d", "third", "keep")
    assert "third" in listed()
    relook.decide("d", "third", "accept")
    assert "third" not in listed()


def test_a_leak_ends_once_an_import_puts_both_posts_in_one_split(leaks, user):
    moves = [("leak", "train", False), ("leak source", "test", False), ("leak", "dev", True)]
    for batch, (key, split, leaking) in enumerate(moves, len(relook.batches("d")) + 1):
        relook.import_data(pd.DataFrame({"id": [key], "split": split}), "d", label="none")
        assert ("leak" in listed()) == leaking
        assert reviewing.review(user, leaks, "duplicates").progress.confirmed == (not leaking)
        relook.undo_batch("d", batch)


def test_a_scan_that_stored_no_sources_still_has_its_leaks(leaks, user):
    review = reviewing.review(user, leaks, "duplicates")
    items, current = review.open_items().drop(columns="source_id"), review.current
    leaking = duplicates.outcome(items, current.posts, current.implications).open[Concern.LEAK]
    assert set(stored().posts.key[items.post_id[leaking]]) == {"leak", "both", "third clash"}


def test_a_label_and_an_implication_are_settled_apart(scanned):
    def open_for(key):
        return [
            name
            for name in ("errors", "implications")
            if key in set(relook.queue("s", name, 999).id)
        ]

    written = relook.queue("s", "implications", 999).drop_duplicates("id", keep=False)
    first = written[written.id.isin(relook.queue("s", "errors", 999).id)].iloc[0]
    for action in ("keep", "contest", "send"):
        relook.decide("s", first.id, action)
        assert open_for(first.id) == ["implications"]
        relook.undo("s")
    for action in ("keep", "drop", "send"):
        relook.decide("s", first.id, action, implication=first.implication)
        assert open_for(first.id) == ["errors"]
        relook.undo("s")


def test_evidence_of_a_run_that_lacks_earlier_posts(scanned, user, workspace):
    items = as_items([3, 4, 200])
    whole = reviewing.evidence(user, scanned, items)
    old = results.of_run(workspace, whole[0].run.id)
    frames = {name: old.read(name).query("post_id != 3") for name in ("predictions", "nearest")}
    run_id = runs.create_job(workspace, scanned.id, [(Kind.SCAN, {})])
    results.publish(workspace, run_id, {}, clusters=old.read("clusters"), **frames)
    lacking, *others = reviewing.evidence(user, scanned, items)
    assert lacking.prediction is None and lacking.nearest == []
    for now, before in zip(others, whole[1:], strict=True):
        assert pd.Series(now.prediction).equals(pd.Series(before.prediction))
        assert [post.key for post in now.nearest] == [post.key for post in before.nearest]


def test_an_item_whose_post_is_undone_has_no_evidence(workspace, user):
    for key in "pq":
        relook.import_data(pd.DataFrame({"id": [key], "text": key}), "d")
    relook.undo_batch("d", 1)
    shown = reviewing.evidence(user, datasets.find(workspace, "d"), as_items([1, 2]))
    assert [one.post.key for one in shown] == ["q"]
