"""A workspace of each released schema opens whole. Its JSON file holds what its release read.

0001 has runs, models and an experiment. 0001-mixed has two datasets of made-up votes, whose
imports, rounds and decisions came in a random order.
"""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from support import old_workspaces

import relook
from relook.core.browsing import topics
from relook.core.review.current_labels import current_labels
from relook.core.review.queues import current_run
from relook.core.store import datasets, upgrading
from relook.core.store.batches import all_batches, mark
from relook.core.store.workspace import Workspace, open_workspace

TABLES = {
    "dataset": relook.export,
    "votes": lambda name: relook.export(name, "votes"),
    "relabel": lambda name: relook.export(name, "relabel"),
    "history": relook.history,
    "scores": relook.scores,
    "errors": lambda name: relook.queue(name, "errors", top=100),
    "clusters": relook.clusters,
    "rounds": relook.list_rounds,
    "experiment": lambda name: relook.experiment(name).scores(),
}
# Stops dead at a point when the migration has moved rows and dropped tables.
KILLED_HALFWAY = """
import os, sqlalchemy as sa, relook

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def stop(connection, cursor, statement, *rest):
    if "DROP COLUMN last_vote_id" in statement:
        os._exit(9)

relook.list_datasets()
"""


@pytest.fixture
def unpack(tmp_path, monkeypatch, database_url):
    def opened(name):
        old_workspaces.unpack(name, tmp_path / "old", database_url)
        monkeypatch.setenv("RELOOK_HOME", str(tmp_path / "old"))
        return tmp_path / "old"

    return opened


def assert_as_released(dataset, tables):
    """Apart from the changes that the changelog lists under Upgrading."""
    for name, rows in tables.items():
        table = TABLES[name](dataset)
        old = pd.DataFrame(rows)
        new = pd.DataFrame(json.loads(table.to_json(orient="records", double_precision=4)))
        if name == "dataset":
            new["original_label"] = new.majority_label
            old = old.drop(columns="implication_changes")
            once_tied = (old.label == "") | (old.first_label == "")
            old["changed_by"] = old.changed_by.mask(once_tied, new.changed_by)
        if name == "history":
            assert (new.implication != "").equals(old.pop("implication") != "")
        for column in (
            old.filter(regex="^(|original_|first_|current_)label$") if name != "history" else ()
        ):
            old[column] = old[column].mask(old[column] == "", new[column])  # a tie now keeps one
        pd.testing.assert_frame_equal(new[old.columns], old, obj=name)


def assert_mixed_is_whole():
    for dataset, tables in old_workspaces.as_released("0001-mixed").items():
        assert_as_released(dataset, tables)


def test_every_released_schema_has_one():
    migrations = Path(upgrading.__file__).parent.glob("migrations/versions/0*.py")
    *released, _ = sorted(file.name[:4] for file in migrations)
    assert all((old_workspaces.FOLDER / f"{version}.zip").exists() for version in released)


@pytest.mark.databases
def test_it_opens_whole_and_takes_more(unpack, tmp_path):
    unpack("0001")
    assert_as_released("old", old_workspaces.as_released("0001"))
    assert relook.forecast("old").directions == []
    with pytest.raises(relook.RelookError, match="Scan it again"):
        relook.queue("old", "errors", top=5, label="hostile")
    relook.save_model("old", tmp_path / "model")
    assert (tmp_path / "model/model.safetensors").stat().st_size
    assert relook.round_report("old").receipt.votes

    relook.import_data(pd.DataFrame({"id": ["new"], "text": ["A new post"]}), "old")
    relook.decide("old", "new", "relabel", label="harmless")
    assert relook.export("old").iloc[-1][["id", "label"]].tolist() == ["new", "harmless"]
    relook.undo_batch("old", len(relook.batches("old")))
    assert_as_released("old", old_workspaces.as_released("0001"))


@pytest.mark.databases
def test_an_old_backup_is_restored(tmp_path):
    old_workspaces.unpack("0001", tmp_path / "backup")
    relook.restore(tmp_path / "backup")
    assert_as_released("old", old_workspaces.as_released("0001"))


@pytest.mark.slow
@pytest.mark.databases
def test_a_killed_upgrade_loses_nothing_and_old_batches_can_be_undone(unpack, database_url):
    copy = unpack("0001-mixed") / "relook.db.before-upgrade"
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY]).returncode == 9
    for url in (
        [database_url] if database_url else [f"sqlite:///{f}" for f in (copy, copy.with_suffix(""))]
    ):
        with old_workspaces.engine(url).connect() as connection:
            assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "0001"
            assert connection.scalar(sa.text("SELECT COUNT(seat) FROM votes")) > 100
    assert_mixed_is_whole()
    assert not copy.exists()

    batches = relook.batches("one")
    assert set(batches.kind) == {"import", "answers"}
    dataset = datasets.find(open_workspace(), "one")
    _, *later = all_batches(dataset)
    for batch in later:
        mark(dataset, batch, undone=True)
    first = relook.info("one")
    assert (first["posts"], first["votes"]) == (batches.new_posts[0], batches.new_votes[0])
    assert not relook.list_rounds("one").votes.any()
    for batch in later:
        mark(dataset, batch, undone=False)
    assert_mixed_is_whole()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("DELETE FROM decisions", "would lose rows of 'decisions'"),
        ("UPDATE posts SET id = -id", "'votes'"),
    ],
)
def test_an_upgrade_that_would_lose_rows_is_rolled_back(unpack, monkeypatch, statement, message):
    from alembic.runtime.migration import MigrationContext

    home, migrate = unpack("0001-mixed"), MigrationContext.run_migrations

    def carelessly(context):
        migrate(context)
        context.connection.exec_driver_sql(statement)

    with monkeypatch.context() as patch, pytest.raises(relook.RelookError, match=message):
        patch.setattr(MigrationContext, "run_migrations", carelessly)
        relook.list_datasets()
    assert (home / "relook.db.before-upgrade").exists()
    assert_mixed_is_whole()


def test_foreign_keys_are_off_for_a_migration_alone(unpack):
    with closing(Workspace(unpack("0001-mixed"))) as workspace:
        with workspace.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar()
        without_its_file = upgrading.upgraded(workspace.engine, None)
        with pytest.raises(relook.RelookError, match="foreign keys off"), without_its_file:
            pass


def test_a_scan_from_before_topics_lists_none(unpack):
    unpack("0001")
    dataset = datasets.find(open_workspace(), "old")
    assert topics.measured(current_labels(dataset), current_run(dataset)).empty
