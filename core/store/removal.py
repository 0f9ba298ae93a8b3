"""Deleting a dataset, an experiment or old runs, and everything that was made from them."""

import shutil
import time

import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import datasets, embeddings, erasure, leftovers, locks, results, runs
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace

SOURCE_DELETED = "It failed, and a dataset that it read has since been deleted."
STILL_ERASING = (
    "Something is still reading the database, so the deleted text is not yet erased from its "
    "file. Relook erases it the next time that it uses the workspace after that reader is done."
)


def delete(dataset: Dataset) -> None:
    """With its text wherever it lies: in uploads, in errors and logs, and in free pages."""
    workspace = dataset.workspace
    _cancel_what_gives_way(dataset)
    history = runs.everything(workspace)
    # An upload that failed to make a dataset may have been an earlier try at this one.
    own = [r for r in history if r.dataset_id == dataset.id or _is_failed_upload(r)]
    readers = [run for run in history if dataset.id in _other_datasets(run)]
    _refuse_if_busy(own + [run for run in readers if run.status == Status.RUNNING], dataset.name)
    with locks.holding(workspace, locks.MODELS):
        # Files first, so that after a kill the dataset is still there to be deleted again.
        _delete_files(workspace, own)
        leftovers.remove(workspace, own + readers)
        with workspace.writing() as connection:
            if workspace.database_file:
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
                erasure.request(workspace.database_file)
            connection.execute(t.runs.delete().where(among(t.runs.c.id, [r.id for r in own])))
            failed = among(t.runs.c.id, [run.id for run in readers]) & (t.runs.c.error != "")
            connection.execute(t.runs.update().where(failed).values(error=SOURCE_DELETED))
            # A link to this dataset must not lead to one that had its name before.
            connection.execute(t.former_names.delete().filter_by(name=dataset.name))
            connection.execute(sa.delete(t.datasets).filter_by(id=dataset.id))
            embeddings.forget_unused(connection)
        if workspace.database_file:
            erasure.erase(workspace.database_file)


def delete_experiment(workspace: Workspace, name: str, unfinished: bool = False) -> None:
    trials = runs.trials(workspace, name)
    _refuse_if_busy(trials, name)
    delete_runs(workspace, [r for r in trials if not (unfinished and r.status == Status.DONE)])


def outdated(dataset: Dataset, keep: int) -> list[Run]:
    """The runs past the last `keep` of their kind, and old failures.

    Queues draw on the last scan of each depth and the last training with each method. The last
    job can be resumed, and trials belong to their experiments. Runs on undone batches are a kind
    apart, kept for a redo.
    """
    own = [run for run in runs.of_dataset(dataset) if run.kind != Kind.TRIAL]
    live = set(datasets.revision(dataset).batches)
    last = own[-1:] + [run for run in own if not run.is_unasked][-1:]
    spared = {run.job_id for run in last + [r for r in own if r.status in runs.UNFINISHED]}
    done = sorted((r for r in own if r.status == Status.DONE), key=lambda r: r.finished_at or 0)
    kinds: dict[tuple, list[int]] = {}
    for run in done:
        kind = (
            run.kind,
            run.settings.get("method"),
            run.settings.get("depth"),
            live >= {*run.batches},
            *(run.provenance or {}).get("questions", ()),
        )
        kinds.setdefault(kind, []).append(run.id)
    kept = {run_id for ids in kinds.values() for run_id in ids[-keep:]}
    return [run for run in own if run.id not in kept and run.job_id not in spared]


def delete_runs(workspace: Workspace, old: list[Run]) -> None:
    old = runs.folds(workspace, *(run.job_id for run in old if run.kind == Kind.TRAIN)) + old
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


def _cancel_what_gives_way(dataset: Dataset) -> None:
    """Waiting uploads, which would bring the dataset back, and a scan that nobody asked for.

    None is cancelled if another job prevents the deletion.
    """
    with dataset.workspace.writing() as connection:
        datasets.adopt_uploads(connection, dataset)
    history = runs.of_dataset(dataset)
    waiting = {run.job_id for run in history if run.kind == Kind.INTAKE and not run.worker}
    unasked = {run.job_id for run in history if run.is_unasked and run.status in runs.UNFINISHED}
    _refuse_if_busy([run for run in history if run.job_id not in waiting | unasked], dataset.name)
    for job_id in waiting | unasked:
        runs.request_cancel(dataset.workspace, job_id)
    for job_id in unasked:
        while any(run.status in runs.UNFINISHED for run in runs.of_job(dataset.workspace, job_id)):
            time.sleep(locks.POLL_SECONDS)


def _is_failed_upload(run: Run) -> bool:
    return run.dataset_id is None and run.status not in runs.UNFINISHED


def _other_datasets(run: Run) -> list[int]:
    """Those that it borrows from or is tested on."""
    return [*run.settings.get("borrow", ()), *(pair[0] for pair in run.settings.get("test_on", ()))]


def _refuse_if_busy(history: list[Run], name: str) -> None:
    # A waiting fold may outlast a training that was killed.
    counted = [run for run in history if run.kind != Kind.FOLD or run.worker]
    if busy := [run.job_id for run in counted if run.status in runs.UNFINISHED]:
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
