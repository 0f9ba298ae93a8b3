"""The full scan that follows a dashboard's quick one, unasked.

It waits in no queue. A worker with nothing else to do starts the one that is due, so several
uploads get one between them. It gives way to other work, and is then due again.
"""

import os

from relook.core.choices import Depth
from relook.core.store import datasets, locks, removal, runs
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace
from relook.jobs import supervisor
from relook.jobs.slots import Slot


def run_one(workspace: Workspace, slot: Slot) -> None:
    if os.environ.get("RELOOK_FULL_SCANS") == "off":
        return
    with locks.trying(workspace, "full-scan") as free:
        if free and (job_id := plan(workspace)):
            supervisor.supervise(workspace, job_id, slot=slot)


def plan(workspace: Workspace) -> int | None:
    """The job of one that is due, if any is."""
    scans = runs.of_kind(workspace, Kind.SCAN)
    last = {run.dataset_id: run for run in scans if _asks(run) or _answers(run)}
    for dataset_id, quick in last.items():
        if not _asks(quick) or runs.are_waiting_or_on(workspace, dataset_id):
            continue
        if shown := runs.scoring_run(datasets.with_id(workspace, dataset_id).first):
            own = [run for run in scans if run.dataset_id == dataset_id and run.is_unasked]
            removal.delete_runs(workspace, [run for run in own if run.status != Status.DONE])
            settings = {name: quick.settings[name] for name in ("encoder", "seed")}
            settings |= {"depth": Depth.FULL, "follows": shown.id}
            return runs.create_job(workspace, dataset_id, [(Kind.SCAN, settings)])
    return None


def _asks(run: Run) -> bool:
    return run.status == Status.DONE and (run.provenance or {}).get("full_scan_follows", False)


def _answers(run: Run) -> bool:
    """One that failed or was cancelled is not tried again until the next quick scan."""
    return run.settings.get("depth") == Depth.FULL and run.error != runs.INTERRUPTED
