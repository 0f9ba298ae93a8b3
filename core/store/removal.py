"""Deleting a dataset, an experiment or old runs, and everything that was made from them."""

import shutil

import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import embeddings, locks, results, runs
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.engines import driver
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace


def delete(dataset: Dataset) -> None:
    workspace, history = dataset.workspace, runs.of_dataset(dataset)
    _refuse_if_busy(history, dataset.name)
    with locks.holding(workspace, locks.MODELS):
        with workspace.writing() as connection:
            if not workspace.is_shared:
                # Otherwise the posts would linger in the file's free pages.
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
            connection.execute(sa.delete(t.datasets).filter_by(id=dataset.id))
            embeddings.forget_unused(connection)
        _delete_files(workspace, history)
    _empty_journal(workspace)


def delete_experiment(workspace: Workspace, name: str, unfinished: bool = False) -> None:
    trials = runs.trials(workspace, name)
    _refuse_if_busy(trials, name)
    delete_runs(workspace, [r for r in trials if not (unfinished and r.status == Status.DONE)])


def outdated(history: list[Run], keep: int) -> list[Run]:
    """Of one dataset's runs, those past the last `keep` of their kind, and old failures.

    Queues draw on the last scan of each depth and the last training with each method. The last
    job can be resumed, and trials belong to their experiments.
    """
    own = [run for run in history if run.kind != Kind.TRIAL]
    spared = {run.job_id for run in own[-1:] + [r for r in own if r.status in runs.UNFINISHED]}
    done = sorted((r for r in own if r.status == Status.DONE), key=lambda r: r.finished_at or 0)
    kinds: dict[tuple, list[int]] = {}
    for run in done:
        kind = run.kind, run.settings.get("method"), run.settings.get("depth")
        kinds.setdefault(kind, []).append(run.id)
    kept = {run_id for ids in kinds.values() for run_id in ids[-keep:]}
    return [run for run in own if run.id not in kept and run.job_id not in spared]


def delete_runs(workspace: Workspace, old: list[Run]) -> None:
    with locks.holding(workspace, locks.MODELS):
        # Files first, since a full disk leaves the database no room to delete in.
        _delete_files(workspace, old)
        for run in old:
            own = t.runs.c.id == run.id
            with workspace.writing() as connection:
                connection.execute(t.runs.update().where(own).values(status=Status.CANCELLED))
            results.discard(workspace, run.id)
            with workspace.writing() as connection:
                connection.execute(t.runs.delete().where(own))


def _refuse_if_busy(history: list[Run], name: str) -> None:
    if busy := [run.job_id for run in history if run.status in runs.UNFINISHED]:
        raise RelookError(
            f"Job {busy[0]} on {name!r} has not finished. Wait for it or cancel it first."
        )


def _delete_files(workspace: Workspace, old: list[Run]) -> None:
    ids = {run.id for run in old}
    # Runs with the same settings share their checkpoints.
    wanted = {
        workspace.checkpoint_folder(run.dataset_id, run.settings)
        for run in runs.everything(workspace)
        if run.id not in ids and run.status != Status.DONE
    }
    for run in old:
        checkpoints = workspace.checkpoint_folder(run.dataset_id, run.settings)
        upload = workspace.upload_folder(run.settings.get("upload", "none"))
        for folder in {workspace.model_folder(run.id), checkpoints, upload} - wanted:
            shutil.rmtree(folder, ignore_errors=True)
        workspace.log_file(run.id).unlink(missing_ok=True)


def _empty_journal(workspace: Workspace) -> None:
    """It holds copies of the pages that were written last."""
    if not workspace.is_shared:
        with workspace.faults_explained(), workspace.engine.connect() as connection:
            driver(connection).execute("PRAGMA wal_checkpoint(TRUNCATE)")
