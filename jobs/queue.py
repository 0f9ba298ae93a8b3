"""The job queue: huey, in PostgreSQL or in a SQLite file of its own, since it locks exclusively.

Only a job's id is queued. Its state lives on its runs, because huey loses a killed worker's task.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from huey import Huey, PostgresHuey, SqliteHuey
from huey.api import TaskWrapper

from relook.core.errors import RelookError
from relook.core.store import runs
from relook.core.store.workspace import Workspace


def enqueue(workspace: Workspace, *job_ids: int) -> None:
    try:
        with _sender(workspace) as send:
            for job_id in job_ids:
                send(job_id, "")
    except RelookError:
        for job_id in job_ids:
            runs.request_cancel(workspace, job_id)  # or it would wait for ever
        raise


def ask_for_help(workspace: Workspace, job_id: int, offer: str) -> None:
    """With one fold. It goes first, since it holds up a job that has begun."""
    with _sender(workspace) as send:
        send(job_id, offer, priority=1)


def task(workspace: Workspace, handle: Callable[[int, str], None]) -> TaskWrapper:
    # Defined here, because huey knows a task by its module and name.
    @_huey(workspace).task(retry_delay=10)
    def job(job_id: int, offer: str) -> None:
        handle(job_id, offer)

    return job


@contextmanager
def _sender(workspace: Workspace) -> Iterator[TaskWrapper]:
    """Connected anew, since huey would not notice that an idle connection has broken."""
    with workspace.faults_explained():
        send = task(workspace, lambda job_id, offer: None)
        with closing(send.huey.storage):
            yield send


def _huey(workspace: Workspace) -> Huey:
    if not workspace.is_shared:
        return SqliteHuey("relook", filename=str(workspace.files / "queue.db"), results=False)
    address = workspace.engine.url.set(drivername="postgresql")
    # In a writer's turn, because two processes that create huey's tables at once clash.
    with workspace.writing():
        return PostgresHuey("relook", dsn=address.render_as_string(False), results=False)
