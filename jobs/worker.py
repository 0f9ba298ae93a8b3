"""A worker: it takes jobs from the queue until Ctrl-C or SIGTERM."""

import logging
from queue import SimpleQueue

from huey.exceptions import RetryTask

from relook.core.errors import StoreError
from relook.core.store import runs
from relook.core.store.workspace import Workspace
from relook.jobs import queue, supervisor
from relook.jobs.slots import Slot, gpus


def work(workspace: Workspace) -> None:
    free = SimpleQueue[Slot]()

    def handle(job_id: int, offer: str) -> None:
        slot = free.get()
        try:
            if offer:
                supervisor.lend_a_hand(workspace, job_id, offer, slot)
            else:
                supervisor.supervise(workspace, job_id, slot=slot)
        except StoreError as error:
            logging.getLogger("relook").error("Job %s: %s", job_id, error)
            raise RetryTask from error
        finally:
            free.put(slot)

    supervisor.clear_up_abandoned(workspace)
    # A worker may have died between taking a job from the queue and claiming it.
    queue.enqueue(workspace, *runs.unclaimed_jobs(workspace))
    settings = [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus()] or [{}]
    logging.getLogger("huey").setLevel(logging.ERROR)
    consumer = queue.task(workspace, handle).huey.create_consumer(
        workers=len(settings), periodic=False, max_delay=0.5
    )
    for variables in settings:
        free.put(Slot(variables, consumer.stop_flag.is_set))
    consumer.run()
