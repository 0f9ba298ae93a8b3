"""Running a job in a fresh process, which CUDA needs and which makes it safe to kill."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from relook.core.errors import RelookError
from relook.core.store import locks, runs
from relook.core.store.cancelling import cancel_all, clean_up
from relook.core.store.job_queue import enqueue
from relook.core.store.runs import Run, Status
from relook.core.store.workspace import Workspace
from relook.jobs.slots import ANYWHERE, Slot
from relook.jobs.warm_up import warming_up

POLL_SECONDS = 0.2
IN_TURN = "in-turn"  # held by a command that will itself come to the jobs that wait

Watcher = Callable[[list[Run]], None]


def unwatched(state: list[Run]) -> None:
    """Report to nobody."""


def supervise(
    workspace: Workspace, job_id: int, watch: Watcher = unwatched, slot: Slot = ANYWHERE
) -> None:
    """Execute the job unless another process has it. However this ends, so does the job."""
    with runs.claiming(workspace, job_id) as claimed:
        if not claimed:
            return
        outcome = Status.FAILED, runs.INTERRUPTED
        try:
            with warming_up(workspace), slot.standby.executing(workspace, job_id) as process:
                outcome = _follow(workspace, job_id, process, watch, slot)
        except KeyboardInterrupt:
            outcome = Status.CANCELLED, ""
            raise
        finally:
            runs.stop(workspace, job_id, *outcome)
            clean_up(workspace, job_id)


def clear_up_abandoned(workspace: Workspace) -> None:
    for job_id in runs.abandoned_jobs(workspace):
        runs.stop(workspace, job_id, Status.FAILED, runs.INTERRUPTED)
        clean_up(workspace, job_id)


def run_and_wait(workspace: Workspace, job_id: int, watch: Watcher = unwatched) -> None:
    """Execute the job here, with no worker needed, and raise if it does not finish."""
    supervise(workspace, job_id, watch)
    # A worker may have claimed it first.
    while _is_going(state := runs.of_job(workspace, job_id)):
        watch(state)
        time.sleep(POLL_SECONDS)
    watch(state)
    if state[-1].status != Status.DONE:
        raise RelookError(state[-1].error or "The job was cancelled.")


def run_all(workspace: Workspace, job_ids: list[int], watch: Watcher = unwatched) -> None:
    """A failure spares the later jobs, and Ctrl-C cancels them."""
    failures = []
    try:
        if workspace.is_shared:
            enqueue(workspace, *job_ids[1:])
        # First those that no worker has taken, and only then the wait for the others.
        with locks.trying(workspace, IN_TURN):
            for job_id in job_ids:
                supervise(workspace, job_id, watch)
                watch(runs.of_job(workspace, job_id))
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


def _is_going(state: list[Run]) -> bool:
    return any(run.status in runs.UNFINISHED for run in state)


def _follow(
    workspace: Workspace, job_id: int, process: subprocess.Popen, watch: Watcher, slot: Slot
) -> tuple[Status, str]:
    """Wait for the process, and say what becomes of any run that it left unfinished."""
    while process.poll() is None:
        state = runs.of_job(workspace, job_id)
        if not state or any(run.cancel_requested for run in state):
            return Status.CANCELLED, ""
        if slot.should_stop() or state[-1].status == Status.FAILED:
            return Status.FAILED, runs.INTERRUPTED
        if state[0].is_unasked and runs.are_waiting_or_on(workspace, state[0].dataset_id, job_id):
            return Status.CANCELLED, runs.INTERRUPTED
        watch(state)
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
    return Status.FAILED, (
        f"The job's process ended with code {process.returncode}, perhaps for lack of memory. "
        f"Its log is {workspace.log_file(job_id)}."
    )
