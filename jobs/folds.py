"""Sharing a training's folds with idle workers, as jobs of their own.

A fold's job leaves a checkpoint, which the training finds when it comes to that fold. So a job
that fails, or that nobody takes, costs only time.
"""

import time
from collections.abc import Callable

import pandas as pd

from relook.core.contrastive.crossfit import FineTuning
from relook.core.store import job_queue, results, runs
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace
from relook.jobs.context import RunContext

POLL_SECONDS = 0.2


def share_folds(
    context: RunContext, tuning: FineTuning, post_ids: pd.Index
) -> Callable[[int], None]:
    """Queue all folds but the first. Returns what the training calls before it fits each fold."""
    workspace, run, jobs = context.workspace, context.run, {}
    if workspace.is_shared:
        # The groups decide the folds, and finding them again would take a scan's time.
        groups = pd.DataFrame({"post_id": post_ids, "group": tuning.examples.groups})
        results.of_run(workspace, run.id).write("groups", groups)
        context.record(folds_by_others=0)
        settings = run.settings | {"training": run.job_id}
        settings |= {name: context.provenance[name] for name in ("revision", "sentence_encoder")}
        # Other workers start from the last fold, and the training from the first.
        for fold in range(len(tuning.folds()) - 1, 0, -1):
            steps = [(Kind.FOLD, settings | {"fold": fold})]
            jobs[fold] = runs.create_job(workspace, run.dataset_id, steps)
        job_queue.enqueue(workspace, *jobs.values(), urgent=True)

    def before_fold(fold: int) -> None:
        if fold in jobs and _withdraw_or_await(workspace, jobs[fold]).status == Status.DONE:
            context.record(folds_by_others=context.provenance["folds_by_others"] + 1)

    return before_fold


def _withdraw_or_await(workspace: Workspace, job_id: int) -> Run:
    """The training fits an untaken fold itself, since it has the encoder loaded and warm."""
    while (run := runs.of_job(workspace, job_id)[0]).status in runs.UNFINISHED:
        if run.worker:
            time.sleep(POLL_SECONDS)
        else:
            runs.withdraw(workspace, job_id)
    return run
