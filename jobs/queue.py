"""The job queue: huey on a SQLite file of its own, since huey locks exclusively.

Only a job's id is queued. Its state lives on its runs, because huey loses a killed worker's task.
"""

import logging
import threading
from functools import cache

from huey import SqliteHuey
from huey.api import TaskWrapper

from relook.core.store import runs
from relook.core.store.workspace import Workspace
from relook.jobs.supervisor import supervise

_stopping = threading.Event()


def enqueue(workspace: Workspace, job_id: int) -> None:
    _task(workspace)(job_id)


def work(workspace: Workspace) -> None:
    """Take jobs one at a time until Ctrl-C or SIGTERM."""
    # A worker may have died between taking a job from the queue and claiming it.
    for job_id in runs.unclaimed_jobs(workspace):
        enqueue(workspace, job_id)
    logging.getLogger("huey").setLevel(logging.ERROR)
    consumer = _task(workspace).huey.create_consumer(periodic=False, max_delay=0.5)
    global _stopping
    _stopping = consumer.stop_flag
    consumer.run()


@cache
def _task(workspace: Workspace) -> TaskWrapper:
    huey = SqliteHuey("relook", filename=str(workspace.home / "queue.db"), results=False)

    @huey.task(name="execute")
    def execute(job_id: int) -> None:
        supervise(workspace, job_id, should_stop=lambda: _stopping.is_set())

    return execute
