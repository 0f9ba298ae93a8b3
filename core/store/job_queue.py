"""The job queue: huey's, in PostgreSQL or in a SQLite file of its own, since it locks exclusively.

Only a job's id is queued. Its state lives on its runs, because a killed worker takes its message
with it.
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from huey.storage import BaseStorage, PostgresStorage, SqliteStorage

from relook.core.store import locks
from relook.core.store.workspace import Workspace


@dataclass(frozen=True)
class Queue:
    storage: BaseStorage

    def put(self, job_id: int, urgent: bool = False) -> None:
        self.storage.enqueue(json.dumps({"job_id": job_id}).encode(), int(urgent))

    def take(self) -> int | None:
        data = self.storage.dequeue()
        return data and json.loads(data)["job_id"]

    def is_empty(self) -> bool:
        return not self.storage.queue_size()


@contextmanager
def connected(workspace: Workspace) -> Iterator[Queue]:
    with workspace.faults_explained(), closing(_storage(workspace)) as storage:
        yield Queue(storage)


def enqueue(workspace: Workspace, *job_ids: int, urgent: bool = False) -> None:
    """Urgent jobs, which hold up one that has begun, are taken first."""
    with connected(workspace) as queue:
        for job_id in job_ids:
            queue.put(job_id, urgent)


def _storage(workspace: Workspace) -> BaseStorage:
    # Two processes that set up huey's tables at once would clash.
    with locks.holding(workspace, "queue"):
        if not workspace.is_shared:
            return SqliteStorage("relook", filename=str(workspace.files / "queue.db"), timeout=60)
        _, address = workspace.engine.dialect.create_connect_args(workspace.engine.url)
        return PostgresStorage("relook", blocking=False, **address)
