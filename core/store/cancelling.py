"""Cancelling jobs, and removing what a job that has ended no longer needs."""

import shutil

from relook.core.store import results, runs, unfinished
from relook.core.store.runs import Kind, Status
from relook.core.store.workspace import Workspace


def cancel_all(workspace: Workspace, job_ids: list[int]) -> None:
    # Last first, or a worker would start the next as soon as the running one stops.
    for job_id in reversed(job_ids):
        runs.request_cancel(workspace, job_id)
        clean_up(workspace, job_id)


def clean_up(workspace: Workspace, job_id: int) -> None:
    for fold in runs.folds(workspace, job_id):
        runs.request_cancel(workspace, fold.job_id)
    for run in runs.of_job(workspace, job_id):
        if run.status not in runs.UNFINISHED and "upload" in run.settings:
            shutil.rmtree(workspace.upload_folder(run.settings["upload"]), ignore_errors=True)
        if run.status in (Status.FAILED, Status.CANCELLED):
            if run.kind == Kind.INTAKE:
                unfinished.remove_abandoned(workspace)
            results.discard(workspace, run.id)
