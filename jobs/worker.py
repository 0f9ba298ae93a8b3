"""A worker: it takes jobs from the queue until Ctrl-C or SIGTERM."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from relook.core.errors import RelookError, full_disk_explained
from relook.core.store import job_queue, locks, runs
from relook.core.store.workspace import Workspace
from relook.jobs import full_scans, supervisor
from relook.jobs.slots import Slot, slots
from relook.jobs.warm_up import warming_up

POLL_SECONDS = 0.25
RETRY_SECONDS = 3
POLLS_BETWEEN_ROUNDS = 40
POLLS_BEFORE_OWN_WORK = 20  # in which the pages of the last job's results are drawn


def work(
    workspace: Workspace, check: Callable[[], None] = lambda: None, takes_jobs: bool = True
) -> None:
    """`check` may raise to stop it."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    stopping = threading.Event()
    threads = [
        threading.Thread(target=_take_jobs, args=(workspace, slot), daemon=True)
        for slot in (slots(stopping.is_set) if takes_jobs else ())
    ]
    for thread in threads:
        thread.start()
    try:
        with suppress(KeyboardInterrupt), warming_up(workspace):
            for poll in count():
                check()
                if not poll % POLLS_BETWEEN_ROUNDS:
                    with _outliving_faults():
                        _pick_up_after_the_dead(workspace)
                time.sleep(POLL_SECONDS)
    finally:
        stopping.set()
        for thread in threads:
            thread.join(10)


def _take_jobs(workspace: Workspace, slot: Slot) -> None:
    while not slot.should_stop():
        with _outliving_faults(), job_queue.connected(workspace) as waiting:
            idle = 0
            while not slot.should_stop():
                if job_id := waiting.take():
                    supervisor.supervise(workspace, job_id, slot=slot)
                    idle = 0
                elif (idle := idle + 1) % POLLS_BEFORE_OWN_WORK:
                    time.sleep(POLL_SECONDS)
                else:
                    slot.standby.prepare()
                    full_scans.run_one(workspace, slot)
    slot.standby.dismiss()


def _pick_up_after_the_dead(workspace: Workspace) -> None:
    """A process may have died with a job that it had created, or taken, but not yet claimed."""
    supervisor.clear_up_abandoned(workspace)
    if (lost := runs.unclaimed_jobs(workspace)) and not locks.is_held(
        workspace, supervisor.IN_TURN
    ):
        with job_queue.connected(workspace) as waiting:
            for job_id in lost if waiting.is_empty() else ():
                waiting.put(job_id)


@contextmanager
def _outliving_faults() -> Iterator[None]:
    try:
        with full_disk_explained():
            yield
    except Exception as error:
        foreseen = isinstance(error, RelookError)
        logging.getLogger("relook").error("%s The worker goes on.", error, exc_info=not foreseen)
        time.sleep(RETRY_SECONDS)
