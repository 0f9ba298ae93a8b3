"""Running a job in a fresh process, which CUDA needs and which makes it safe to kill."""

import shutil
import subprocess
import time
from collections.abc import Callable

from relook.core.errors import RelookError
from relook.core.store import results, runs
from relook.core.store.runs import Run, Status
from relook.core.store.workspace import Workspace
from relook.jobs.processes import child

POLL_SECONDS = 0.2
BEAT_SECONDS = 2

Watcher = Callable[[list[Run]], None]


def supervise(
    workspace: Workspace,
    job_id: int,
    watch: Watcher = lambda _: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> None:
    """Execute the job unless another process has it. However this ends, so does the job."""
    if not runs.claim(workspace, job_id):
        return
    outcome, log = (Status.FAILED, runs.INTERRUPTED), workspace.log_file(job_id)
    try:
        with child(workspace, log, "relook.jobs.execute", str(job_id)) as process:
            outcome = _follow(workspace, job_id, process, watch, should_stop)
    except KeyboardInterrupt:
        outcome = Status.CANCELLED, ""
        raise
    finally:
        runs.stop(workspace, job_id, *outcome)
        _clean_up(workspace, job_id)


def cancel(workspace: Workspace, job_id: int) -> None:
    runs.request_cancel(workspace, job_id)
    _clean_up(workspace, job_id)


def cancel_all(workspace: Workspace, job_ids: list[int]) -> None:
    # Last first, or a worker would start the next as soon as the running one stops.
    for job_id in reversed(job_ids):
        cancel(workspace, job_id)


def run_and_wait(workspace: Workspace, job_id: int, watch: Watcher = lambda _: None) -> list[Run]:
    """Execute the job here, with no worker needed, and raise if it does not finish."""
    supervise(workspace, job_id, watch)
    # A worker that started at this very moment may have claimed it first.
    while (state := runs.of_job(workspace, job_id))[-1].status in runs.UNFINISHED:
        watch(state)
        time.sleep(POLL_SECONDS)
    watch(state)
    if state[-1].status != Status.DONE:
        raise RelookError(state[-1].error or "The job was cancelled.")
    return state


def run_all(workspace: Workspace, job_ids: list[int], watch: Watcher = lambda _: None) -> None:
    """One after another. A failure spares the later jobs, and Ctrl-C cancels them."""
    failures = []
    try:
        for job_id in job_ids:
            try:
                run_and_wait(workspace, job_id, watch)
            except RelookError as error:
                failures.append(error)
    except KeyboardInterrupt:
        cancel_all(workspace, job_ids)
        raise
    if failures:
        raise RelookError(f"{len(failures)} of {len(job_ids)} did not finish. {failures[0]}")


def _clean_up(workspace: Workspace, job_id: int) -> None:
    for run in runs.of_job(workspace, job_id):
        if run.status not in runs.UNFINISHED and "upload" in run.settings:
            shutil.rmtree(workspace.upload_folder(run.settings["upload"]), ignore_errors=True)
        if run.status in (Status.FAILED, Status.CANCELLED):
            results.discard(workspace, run.id)


def _follow(
    workspace: Workspace,
    job_id: int,
    process: subprocess.Popen,
    watch: Watcher,
    should_stop: Callable[[], bool],
) -> tuple[Status, str]:
    """Wait for the process, and say what becomes of any run that it left unfinished."""
    last_beat = time.time()
    while process.poll() is None:
        if time.time() - last_beat > BEAT_SECONDS:
            runs.beat(workspace, job_id)
            last_beat = time.time()
        state = runs.of_job(workspace, job_id)
        if not state or any(run.cancel_requested for run in state):
            return Status.CANCELLED, ""
        if should_stop():
            return Status.FAILED, runs.INTERRUPTED
        watch(state)
        time.sleep(POLL_SECONDS)
    return Status.FAILED, (
        f"The job's process ended with code {process.returncode}, perhaps for lack of memory. "
        f"Its log is {workspace.log_file(job_id)}."
    )
