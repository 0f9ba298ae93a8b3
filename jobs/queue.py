"""The job queue: huey, in PostgreSQL or in a SQLite file of its own, since it locks exclusively.

Only a job's id is queued. Its state lives on its runs, because huey loses a killed worker's task.
"""

from collections.abc import Callable
from functools import cache

from huey import Huey, PostgresHuey, SqliteHuey
from huey.api import TaskWrapper

from relook.core.errors import RelookError
from relook.core.store import runs
from relook.core.store.workspace import Workspace


def enqueue(workspace: Workspace, job_id: int, offer: str = "") -> None:
    """With an `offer`, it asks for help with one fold of a job that is under way."""
    try:
        with workspace.faults_explained():
            # A fold goes first, since it holds up a job that has begun.
            _sender(workspace)(job_id, offer, priority=int(bool(offer)))
    except RelookError:
        if not offer:
            runs.request_cancel(workspace, job_id)  # or it would wait for ever
        raise


def task(workspace: Workspace, handle: Callable[[int, str], None]) -> TaskWrapper:
    # Defined here, because huey knows a task by its module and name.
    @_huey(workspace).task(retry_delay=10)
    def job(job_id: int, offer: str) -> None:
        handle(job_id, offer)

    return job


@cache
def _sender(workspace: Workspace) -> TaskWrapper:
    return task(workspace, lambda job_id, offer: None)


def _huey(workspace: Workspace) -> Huey:
    if not workspace.is_shared:
        return SqliteHuey("relook", filename=str(workspace.files / "queue.db"), results=False)
    address = workspace.engine.url.set(drivername="postgresql")
    # In a writer's turn, because two processes that create huey's tables at once clash.
    with workspace.writing():
        return PostgresHuey("relook", dsn=address.render_as_string(False), results=False)
