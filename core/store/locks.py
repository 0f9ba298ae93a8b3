"""Named locks that all of a workspace's processes share. A lock ends when its holder dies."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock
import sqlalchemy as sa

from relook.core.store.workspace import Workspace

BATCHES = "batches"  # held from reading what a dataset has until any batch is added or undone
MODELS = "models"  # held while finished runs' models are copied or removed
UPLOADS = "uploads"  # held from saving an upload until its job exists, and to remove strays
SIGNALS = "signals"  # held to go through a dataset's stored signals, and to clear runs away
POLL_SECONDS = 0.1


@contextmanager
def holding(workspace: Workspace, name: str) -> Iterator[None]:
    while True:
        with trying(workspace, name) as taken:
            if taken:
                yield
                return
        time.sleep(POLL_SECONDS)


def is_held(workspace: Workspace, name: str) -> bool:
    with trying(workspace, name) as taken:
        return not taken


@contextmanager
def trying(workspace: Workspace, name: str) -> Iterator[bool]:
    """Hold the lock if it is free, and yield whether it was."""
    with (_in_database if workspace.is_shared else _on_file)(workspace, name) as taken:
        yield taken


@contextmanager
def _on_file(workspace: Workspace, name: str) -> Iterator[bool]:
    lock = filelock.FileLock(workspace.files / "locks" / name, blocking=False)
    with suppress(filelock.Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _in_database(workspace: Workspace, name: str) -> Iterator[bool]:
    digest = hashlib.blake2b(f"{workspace.token} {name}".encode(), digest_size=8).digest()
    key = sa.literal(int.from_bytes(digest, signed=True), sa.BigInteger)
    with workspace.faults_explained():
        connection = workspace.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        taken = connection.execute(sa.select(sa.func.pg_try_advisory_lock(key))).scalar_one()
    with connection:
        try:
            yield taken
        finally:
            # A connection that broke has lost its lock already.
            with suppress(sa.exc.DBAPIError):
                if taken:
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))
