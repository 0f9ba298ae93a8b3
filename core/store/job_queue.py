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
class Message:
    job_id: int
    offer: str = ""  # of one fold, if it only asks for help with a job that is under way


@dataclass(frozen=True)
class Queue:
    storage: BaseStorage

    def put(self, message: Message) -> None:
        # A fold goes first, since it holds up a job that has begun.
        self.storage.enqueue(json.dumps(vars(message)).encode(), int(bool(message.offer)))

    def take(self) -> Message | None:
        data = self.storage.dequeue()
        return data and Message(**json.loads(data))

    def is_empty(self) -> bool:
        return not self.storage.queue_size()


@contextmanager
def connected(workspace: Workspace) -> Iterator[Queue]:
    with workspace.faults_explained(), closing(_storage(workspace)) as storage:
        yield Queue(storage)


def enqueue(workspace: Workspace, *job_ids: int) -> None:
    with connected(workspace) as queue:
        for job_id in job_ids:
            queue.put(Message(job_id))


def _storage(workspace: Workspace) -> BaseStorage:
    # Two processes that set up huey's tables at once would clash.
    with locks.holding(workspace, "queue"):
        if not workspace.is_shared:
            return SqliteStorage("relook", filename=str(workspace.files / "queue.db"), timeout=60)
        _, address = workspace.engine.dialect.create_connect_args(workspace.engine.url)
        return PostgresStorage("relook", blocking=False, **address)
