"""An import is written in many transactions, and appears all at once or not at all."""

import itertools
from contextlib import closing
from functools import partial

import pandas as pd
import pytest
import sqlalchemy as sa

import relook
from relook.core.importing.options import Options
from relook.core.services.importing import import_sources
from relook.core.services.users import User
from relook.core.store import batches, datasets, importing, indexes, unfinished
from relook.core.store import tables as t
from relook.core.store.workspace import Workspace

pytestmark = pytest.mark.databases
COLUMNS = ["id", "text", "annotator", "label", "implication", "split"]
FIRST = pd.DataFrame(
    [["a", "one", "x", "ok", "", ""], ["b", "two", "x", "bad", "", ""]], columns=COLUMNS
)
MORE = pd.DataFrame(
    [
        ["a", "one", "x", "bad", "a hint", "test"],
        ["c", "three", "y", "odd", "", "train"],
        ["d", "four", "y", "ok", "another", "train"],
        ["e", "five", "y", "ok", "", "train"],
    ],
    columns=COLUMNS,
)


class Killed(BaseException):
    """Nothing catches it, so nothing is cleared up."""


@pytest.fixture(autouse=True)
def first_batch(workspace, monkeypatch):
    monkeypatch.setattr(importing, "ROWS_AT_ONCE", 2)
    relook.import_data(FIRST, "d")


def upload(workspace, rows, name="d"):
    return import_sources(
        User(workspace, "lead"), [rows], name, Options(new_labels=True), indexed=True
    )[0]


def seen():
    tables = relook.list_datasets(), relook.batches("d"), relook.export("d", "votes")
    return [relook.info("d"), *(table.to_csv() for table in (*tables, relook.export("d")))]


def stored(workspace):
    tables = t.datasets, t.batches, t.posts, t.fields, t.votes, t.implications, t.options
    with workspace.reading() as connection:
        return [connection.scalar(sa.select(sa.func.count()).select_from(one)) for one in tables]


def before_each_transaction(patch, act):
    check = batches.check_wanted
    patch.setattr(batches, "check_wanted", lambda *given: (act(), check(*given)))


def after_rows(patch, act):
    """Outside any transaction, after each table's rows and after the frames."""
    add, prepare = Workspace.write_in_chunks, indexes.prepare
    patch.setattr(
        Workspace, "write_in_chunks", lambda *given: (add(*given), len(given[1]) and act())
    )
    patch.setattr(indexes, "prepare", lambda *given: (prepare(*given), act()))


def kill(*_):
    raise Killed


@pytest.mark.parametrize("name", ["d", "new"])
def test_readers_see_nothing_of_it_until_all_is_there(workspace, monkeypatch, name):
    before, meanwhile = seen(), []
    after_rows(monkeypatch, lambda: meanwhile.append((seen(), stored(workspace))))
    upload(workspace, MORE, name)
    assert all(shown == before for shown, _ in meanwhile)
    assert len({tuple(rows) for _, rows in meanwhile}) >= 3
    assert set(MORE.id) <= set(relook.export(name).id) and "odd" in relook.info(name)["labels"]


def test_a_decision_made_meanwhile_came_before_its_votes(workspace, monkeypatch):
    with monkeypatch.context() as patch:
        after_rows(patch, lambda: relook.decide("d", "a", "keep"))
        upload(workspace, MORE)
    relook.import_data(FIRST, "calm")
    relook.decide("calm", "a", "keep")
    relook.import_data(MORE, "calm", new_labels=True)
    assert relook.export("d").equals(relook.export("calm"))
    assert set(relook.history("d").label) == {"ok"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["d", "new"])
def test_a_kill_at_any_point_leaves_nothing(workspace, monkeypatch, name):
    before, rows = seen(), stored(workspace)
    for fatal in itertools.count():
        with monkeypatch.context() as patch:
            points = itertools.count()
            before_each_transaction(patch, lambda n=fatal, p=points: next(p) == n and kill())
            try:
                import_sources(User(workspace, "lead"), [MORE], name, Options(new_labels=True))
                break
            except Killed:
                assert relook.list_datasets().to_csv() == before[1]
                assert relook.export("d", "votes").to_csv() == before[3]
        unfinished.remove_abandoned(workspace)
        assert stored(workspace) == rows
    assert fatal > 6 and relook.batches(name).batch.iloc[-1] == 1 + (name == "d")


def test_what_a_kill_left_reaches_no_backup_and_no_later_import(workspace, monkeypatch, tmp_path):
    rows, other = stored(workspace), FIRST.assign(annotator="z")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(batches, "finish", kill)
        upload(workspace, FIRST.assign(annotator="w").iloc[:1])
    relook.backup(tmp_path / "backup")
    with closing(Workspace(tmp_path / "backup")) as copy:
        assert stored(copy) == rows != stored(workspace)
    relook.import_data(other.iloc[1:], "d")
    assert relook.batches("d").batch.tolist() == [1, 2]
    assert relook.info("d")["votes"] == 3 and relook.info("d")["annotators"] == 2


def test_a_deletion_ends_it(workspace, monkeypatch):
    after_rows(monkeypatch, partial(relook.delete, "d"))
    with pytest.raises(relook.RelookError, match="deleted meanwhile"):
        upload(workspace, MORE)
    assert not any(stored(workspace))


def test_an_upload_leaves_the_frames_ready_and_no_others(workspace, monkeypatch):
    def frames():
        with workspace.reading() as connection:
            return len(connection.scalars(sa.select(t.dataset_frames.c.name)).all())

    relook.info("d")
    before = frames()
    upload(workspace, MORE)
    monkeypatch.setattr(datasets, "load", kill)
    assert relook.info("d")["posts"] == 5 and frames() == before
