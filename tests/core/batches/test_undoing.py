"""Undoing a batch leaves a dataset as if the batch had never come."""

import itertools
import re
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from support.data import first_posts, publish_map, shown

import relook
from relook.core.dataset.round_settings import Settings
from relook.core.review.current_labels import current_labels
from relook.core.store import datasets, rounds
from relook.core.store.workspace import open_workspace

names = (f"d{number}" for number in itertools.count())
BASE = pd.DataFrame({"id": ["p", "q"], "text": ["Post p", "Post q"], "label": ["a", "b"]})
post, who = st.sampled_from("pprrs"), st.sampled_from(["ann", "bo", "cy"])
row = st.tuples(post, who, st.sampled_from("aaabbc"), st.sampled_from(["", "", "train", "test"]))
steps = st.one_of(
    st.tuples(
        st.just("import"),
        st.lists(row, min_size=1, max_size=4),
        st.sampled_from(["named", "named", "by id", "add", "replace"]),
        st.sampled_from(["", "x", "y"]),
    ),
    st.tuples(st.just("answers"), st.sampled_from("pq"), who, st.sampled_from("ab")),
    st.tuples(st.just("relabel"), post, who, st.sampled_from("abc")),
    st.tuples(st.sampled_from(["contest", "send", "accept"]), post, who),
    st.tuples(st.sampled_from(["rewrite", "drop", "keep"]), post, who, st.sampled_from("xy")),
    st.tuples(st.just("undo"), who),
)


def start():
    """Two posts, and an open round that holds them."""
    relook.import_data(BASE.assign(annotator="first"), name := next(names))
    dataset = datasets.find(open_workspace(), name)
    items = datasets.load(dataset).posts[["label"]]
    items = items.assign(role="flagged", wanted=9, expected=0.0, implication_id=None)
    rounds.create(dataset, Settings(18), items, items[:0])
    return name


def take(name, number, kind, *details):
    """A step that is refused changes nothing."""
    with suppress(relook.RelookError):
        if kind == "import":
            rows, form, implication = details
            table = pd.DataFrame(rows, columns=["id", "annotator", "label", "split"])
            # No two batches are alike, since a repeat is no batch.
            table = table.assign(text="Post " + table.id, implication=implication)
            if number % 2:
                table["step"] = number
            else:
                table.loc[len(table)] = [f"n{number}", "ann", "a", "", f"Post n{number}", ""]
            if form == "by id" and number % 2:
                table = table.drop(columns="text").replace({"label": {"c": "a"}})
            unnamed = form if form in ("add", "replace") else None
            table = table.assign(annotator="") if unnamed else table
            named = {"annotator": "annotator", "unnamed_votes": unnamed}
            relook.import_data(table, name, new_labels=True, **named)
        elif kind == "answers":
            answers = [details, ("q", f"step {number}", "b")]
            rows = pd.DataFrame(answers, columns=["id", "annotator", "label"])
            # Otherwise what is taken would depend on the batches that there were at the time.
            relook.round_answers(name, rows, namesakes="different", restore=True)
        elif kind == "undo":
            relook.undo(name, *details)
        elif kind in ("rewrite", "drop", "keep"):
            key, reviewer, text = details
            new = f"{text} anew {number}"
            relook.decide(name, key, kind, reviewer=reviewer, implication=text, text=new)
        else:
            key, reviewer, *label = details
            relook.decide(name, key, kind, reviewer=reviewer, label="".join(label))


def state(name):
    dataset = datasets.find(open_workspace(), name)
    tables = [relook.export(name, what) for what in ("dataset", "votes", "relabel")]
    history = relook.history(name).drop(columns="time")
    # What a decision was logged as depends on the label that it met.
    history = history.assign(undone=history.undone != "").replace({"action": {"keep": "relabel"}})
    keys = datasets.load(dataset).posts.key
    on_pages = current_labels(dataset).posts.assign(id=keys)
    tables += [history.reset_index(), on_pages, relook.list_rounds(name)]
    plain = [table.astype(str).sort_index(axis=1).to_dict("records") for table in tables]
    return relook.info(name), [sorted(rows, key=str) for rows in plain]


@settings(max_examples=4, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(st.tuples(steps, st.booleans()), min_size=12, max_size=16))
@pytest.mark.slow
def test_any_sequence_equals_itself_without_the_undone_batches(sequence):
    assume(any(is_doomed and step[0] == "import" for step, is_doomed in sequence))
    whole, without, doomed = start(), start(), []
    for number, (step, is_doomed) in enumerate(sequence):
        # Which decision is a reviewer's latest depends on the batches, so those are undone first.
        while step[0] == "undo" and doomed:
            relook.undo_batch(whole, doomed.pop())
        before = len(relook.batches(whole))
        take(whole, number, *step)
        if is_doomed and len(relook.batches(whole)) > before:
            doomed.append(before + 1)
        else:
            take(without, number, *step)
    with_all = state(whole)
    for batch in doomed:
        relook.undo_batch(whole, batch)
    assert state(whole) == state(without)
    for batch in doomed:
        relook.redo_batch(whole, batch)
    assert state(whole) == with_all


@pytest.mark.databases
def test_undoing_brings_back_the_earlier_scan_and_redoing_the_later(sample, tiny_model, run_here):
    relook.import_data(first_posts(sample, 25), "s")
    run_here("s", encoder=tiny_model)
    publish_map("s")
    relook.decide("s", "p0001", "keep")
    before, posts = shown("s"), first_posts(sample, 30)
    relook.import_data(posts.assign(annotator="new " + posts.annotator, label="hostile"), "s")
    run_here("s")
    after = shown("s")
    assert re.search("removes 5 posts.*an earlier scan", relook.undo_batch("s", 2))
    assert shown("s") == before != after
    relook.redo_batch("s", 2)
    assert shown("s") == after


@pytest.mark.databases
def test_every_import_can_be_undone_and_the_dataset_filled_again():
    relook.import_data(BASE, "d")
    relook.decide("d", "p", "contest")
    assert "removes 2 posts" in (said := relook.undo_batch("d", 1)) and "1 decision" in said
    assert relook.info("d")["posts"] == 0 and relook.list_datasets().labels[0] == []
    assert relook.export("d").empty and relook.history("d").empty and not relook.undo("d")
    with pytest.raises(relook.RelookError, match="has no posts"):
        relook.scan("d")

    relook.import_data(BASE.assign(text=["Another p", "Another q"]), "d")
    assert relook.export("d")[["text", "status"]].values.tolist()[0] == ["Another p", ""]
    with pytest.raises(relook.RelookError, match=r"same ids.*'p'"):
        relook.redo_batch("d", 1)
    assert relook.batches("d").undone.tolist() == [1, 0]
    relook.undo_batch("d", 2)
    relook.redo_batch("d", 1)
    assert relook.export("d")[["text", "status"]].values.tolist()[0] == ["Post p", "contested"]


def test_a_batch_is_undone_once_and_must_exist():
    relook.import_data(BASE, "d")
    for act, number, message in [
        (relook.redo_batch, 1, "is not undone"),
        (relook.undo_batch, 0, "has no batch 0"),
        (relook.undo_batch, 2, "The latest is 1"),
    ]:
        with pytest.raises(relook.RelookError, match=message):
            act("d", number)
    relook.undo_batch("d", 1)
    with pytest.raises(relook.RelookError, match="already undone"):
        relook.undo_batch("d", 1)
