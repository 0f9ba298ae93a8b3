"""A backup is itself a workspace on SQLite, whichever database it was made from."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import connect

import pandas as pd
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import locks, results, runs, scratch, unfinished
from relook.core.store import tables as t
from relook.core.store.engines import driver
from relook.core.store.frames import BATCH_ROWS, insert
from relook.core.store.runs import Status
from relook.core.store.workspace import DATABASE, Workspace

COPIED = [table for table in t.schema.sorted_tables if table is not t.workspace]


def back_up(workspace: Workspace, target: Path) -> None:
    """Of one moment, while others go on working. `target` appears only once it is whole."""
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise RelookError(f"{target} is in use. Name a new folder for each backup.")
    with _scratch(workspace, target.parent, f"write {target}") as folder:
        if not workspace.is_shared:
            with workspace.reading() as source, closing(connect(folder / DATABASE)) as file:
                driver(source).backup(file)
        with closing(Workspace(folder)) as copy:
            if workspace.is_shared:
                with copy.writing() as connection:
                    _copy_rows(workspace, connection)
            _end_unfinished_jobs(copy)
            _copy_models(runs.everything(copy), workspace, copy, shutil.copytree)
        folder.replace(target)


def restore(workspace: Workspace, backup: Path) -> None:
    """All of it or none, into a workspace with no datasets. The backup is only read."""
    if not ((backup / DATABASE).is_file() and (backup / DATABASE).stat().st_size):
        raise RelookError(f"{backup} is no backup: it has no {DATABASE}.")
    unfinished.remove_abandoned(workspace)
    with workspace.reading() as connection:
        _refuse_unless_empty(connection)
    with _scratch(workspace, workspace.files, f"restore {backup}") as folder:
        # Opening an older backup migrates it, so a copy is opened.
        for file in [file for file in backup.rglob("*") if file.is_file()]:
            (copied := folder / file.relative_to(backup)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copied)  # unlike copytree, it leaves no copy read-only
        with closing(Workspace(folder)) as source, workspace.writing() as connection:
            _refuse_unless_empty(connection)
            _end_unfinished_jobs(source)
            for table in reversed(COPIED):
                connection.execute(table.delete())
            _copy_rows(source, connection)
            _copy_models(runs.everything(source), source, workspace, shutil.move)


def _refuse_unless_empty(connection: sa.Connection) -> None:
    if connection.scalar(sa.select(t.datasets.c.id).limit(1)):
        raise RelookError(
            "This workspace has datasets, and restoring never replaces any. Point RELOOK_HOME, "
            "and RELOOK_DATABASE_URL if you use it, at an empty one."
        )


def _copy_rows(source: Workspace, target: sa.Connection) -> None:
    with source.reading() as connection:
        for table in COPIED:
            size = 20 if table in (t.run_frames, t.dataset_frames) else BATCH_ROWS
            result = connection.execute(sa.select(table).execution_options(yield_per=size))
            for rows in result.partitions():
                frame = pd.DataFrame(map(tuple, rows), columns=table.c.keys(), dtype=object)
                insert(target, table, frame)
            if target.dialect.name == "postgresql" and "id" in table.c:
                sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))


def _end_unfinished_jobs(copy: Workspace) -> None:
    unfinished.remove(copy)
    for run in runs.everything(copy):
        if run.status != Status.DONE:
            runs.stop(copy, run.job_id, Status.CANCELLED)
            results.discard(copy, run.id)


def _copy_models(
    history: list[runs.Run], source: Workspace, target: Workspace, copy: Callable[..., object]
) -> None:
    for run in history:
        if run.status == Status.DONE and source.model_folder(run.id).is_dir():
            shutil.rmtree(target.model_folder(run.id), ignore_errors=True)
            target.model_folder(run.id).parent.mkdir(exist_ok=True)
            copy(source.model_folder(run.id), target.model_folder(run.id))


@contextmanager
def _scratch(workspace: Workspace, parent: Path, task: str) -> Iterator[Path]:
    with locks.holding(workspace, locks.MODELS):
        try:
            with scratch.for_backup(workspace, parent) as folder:
                yield folder
        except (OSError, RelookError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            copy = scratch.backup_folder(workspace, parent) / DATABASE
            cause = cause.replace(str(copy), "in it").rstrip(".")
            raise RelookError(f"Cannot {task}: {cause}.") from error
