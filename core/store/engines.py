"""SQLite and PostgreSQL, set up alike: a reader sees one snapshot, and writers take turns.

Taking turns makes ids rise in the order of committing, which readers rely on to catch up.
"""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from relook.core.errors import RelookError

PATIENCE_SECONDS = 600  # for a turn to write; an upgrade or a restore takes the longest
WRITERS_LOCK = 0x52454C4F4F4B  # any number that nothing else in the database locks
# The server notices within half a minute that a machine has vanished, and frees its locks.
SESSION = {
    "tcp_keepalives_idle": 10,
    "tcp_keepalives_interval": 5,
    "tcp_keepalives_count": 4,
    "lock_timeout": PATIENCE_SECONDS * 1000,
}
# Parameters hold posts, which do not belong in logs.
SHARED: dict[str, Any] = {"hide_parameters": True, "pool_size": 10, "max_overflow": -1}


def create_engine(url: str | sa.URL) -> sa.Engine:
    """No message repeats any part of the address, since it may hold a password."""
    try:
        parsed = sa.make_url(url)
    except sa.exc.ArgumentError, ValueError:
        parsed = sa.URL.create("unknown")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return _sqlite(parsed)
    # After a bare @, the rest of a password would be taken for a name, which errors repeat.
    garbled = parsed.password and str(url).count("@") > 1 + (parsed.username or "").count("@")
    if parsed.get_backend_name() in ("postgresql", "postgres") and not garbled:
        return _postgresql(parsed)
    raise RelookError(
        "RELOOK_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE or "
        "sqlite:////path/to/file.db. Write an @ in a password as %40."
    )


def _sqlite(url: sa.URL) -> sa.Engine:
    # SQLite would let other accounts read a new file. If this fails, so will connecting.
    with suppress(OSError):
        Path(url.database or "").touch(0o600, exist_ok=False)
    engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None}, **SHARED)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        if connection.execute("PRAGMA page_count").fetchone() == (0,):
            connection.execute("PRAGMA auto_vacuum = FULL")  # so that deleting frees the disk
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -64000;"
            "PRAGMA journal_size_limit = 64000000"
        )

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        if connection.get_execution_options().get("writing"):
            _wait_for_turn(driver(connection))
        else:
            connection.exec_driver_sql("BEGIN")

    return engine


def _wait_for_turn(connection: sqlite3.Connection) -> None:
    """SQLite's own wait sleeps ever longer, so it misses the gaps in a job's writes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        while not connection.in_transaction:
            try:
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
    finally:
        connection.execute("PRAGMA busy_timeout = 60000")


def _postgresql(url: sa.URL) -> sa.Engine:
    url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    engine = sa.create_engine(url, pool_pre_ping=True, client_encoding="utf8", **SHARED)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("".join(f"SET {name} = {value};" for name, value in SESSION.items()))
        connection.commit()

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        options = connection.get_execution_options()
        if options.get("writing"):
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")
        elif "isolation_level" not in options:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    return engine


def driver(connection: sa.Connection) -> Any:
    """The connection of sqlite3 or psycopg."""
    return connection.connection.driver_connection
