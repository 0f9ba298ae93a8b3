"""Erasing deleted rows from SQLite's files.

Until the write-ahead log is emptied, it and the database both hold old pages, and it cannot be
emptied while anyone reads them. So a mark beside the database says that this is still to do, and
every transaction ends by looking for the mark.
"""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

PATIENCE_SECONDS = 10  # for readers to finish
POLL_SECONDS = 0.05


def request(database: Path) -> None:
    with suppress(OSError):  # a full disk must not prevent a deletion
        _mark(database).touch()


def is_pending(database: Path) -> bool:
    return _mark(database).exists()


def erase(database: Path) -> None:
    """Rebuild the database, since pages in use can hold scraps of rows that once lay in them."""
    # Without room to rebuild, `secure_delete` has still overwritten the rows themselves.
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(database, timeout=60)) as connection,
    ):
        connection.execute("VACUUM")
    request(database)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not try_to_finish(database) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def try_to_finish(database: Path) -> bool:
    """It never waits, because writers would have to wait too."""
    with (
        suppress(sqlite3.Error, OSError),
        closing(sqlite3.connect(database, timeout=0)) as connection,
    ):
        busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not busy:
            _mark(database).unlink(missing_ok=True)
            return True
    return False


def _mark(database: Path) -> Path:
    return Path(f"{database}-erasing")
