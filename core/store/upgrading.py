"""Bringing a database to the present schema, in one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from relook.core.store.engines import driver


@contextmanager
def upgraded(engine: sa.Engine, file: Path | None) -> Iterator[sa.Connection]:
    """Yields the transaction before it commits. A SQLite `file` has a copy until then."""
    # Alembic takes a while to import, and most commands never need it.
    from alembic import command, config

    with engine.execution_options(writing=True).connect() as connection:
        try:
            if file:
                driver(connection).execute("PRAGMA foreign_keys = OFF")  # not in a transaction
            with connection.begin():
                if file and sa.inspect(connection).has_table("alembic_version"):
                    _keep_copy(file)
                settings = config.Config(attributes={"connection": connection})
                settings.set_main_option("script_location", "relook.core.store:migrations")
                command.upgrade(settings, "head")
                yield connection
        finally:
            connection.invalidate()  # so that nothing else is lent it


def remove_copies(file: Path) -> None:
    """Once the upgrade has succeeded, they would only keep posts that are deleted later."""
    for copy in _copies(file):
        copy.unlink(missing_ok=True)


def _keep_copy(file: Path) -> None:
    whole, part = _copies(file)
    part.unlink(missing_ok=True)
    part.touch(0o600)
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(part)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)
        part.replace(whole)
    finally:
        part.unlink(missing_ok=True)


def _copies(file: Path) -> tuple[Path, Path]:
    return Path(f"{file}.before-upgrade"), Path(f"{file}.unfinished-copy")
