"""Deleting a dataset or an experiment, and everything that was made from it."""

import shutil

import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import embeddings, runs
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among
from relook.core.store.runs import Run
from relook.core.store.workspace import Workspace


def delete(dataset: Dataset) -> None:
    workspace, history = dataset.workspace, runs.of_dataset(dataset)
    _refuse_if_busy(history, dataset.name)
    with workspace.writing() as connection:
        # Otherwise the posts would linger in the file's free pages.
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
        connection.execute(sa.delete(t.datasets).filter_by(id=dataset.id))
        embeddings.forget_unused(connection)
    _delete_files(workspace, history)


def delete_experiment(workspace: Workspace, name: str, unfinished: bool = False) -> None:
    trials = runs.trials(workspace, name)
    _refuse_if_busy(trials, name)
    trials = [run for run in trials if not (unfinished and run.status == runs.Status.DONE)]
    with workspace.writing() as connection:
        connection.execute(sa.delete(t.runs).where(among(t.runs.c.id, [run.id for run in trials])))
    _delete_files(workspace, trials)


def _refuse_if_busy(history: list[Run], name: str) -> None:
    if busy := [run.job_id for run in history if run.status in runs.UNFINISHED]:
        raise RelookError(
            f"Job {busy[0]} on {name!r} has not finished. Wait for it or cancel it first."
        )


def _delete_files(workspace: Workspace, history: list[Run]) -> None:
    for run in history:
        shutil.rmtree(workspace.model_folder(run.id), ignore_errors=True)
        shutil.rmtree(workspace.checkpoint_folder(run.dataset_id, run.settings), ignore_errors=True)
        workspace.log_file(run.id).unlink(missing_ok=True)
