"""A workspace is a folder with a database, a job queue and model weights."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store.frames import insert

SCHEMA_VERSION = "0001"
CHUNK_ROWS = 5_000


class Workspace:
    def __init__(self, home: Path, url: str) -> None:
        self.home, self.url = home, url
        try:
            # Posts are sensitive, so a new folder is closed to other accounts.
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.engine = _engine(url or sa.URL.create("sqlite", database=str(home / "relook.db")))
            self._migrate()
        except (OSError, sa.exc.ArgumentError, sa.exc.DatabaseError) as error:
            raise RelookError(
                f"Cannot open the workspace in {home}: {getattr(error, 'orig', error)}. "
                "Check RELOOK_HOME and RELOOK_DATABASE_URL."
            ) from error

    @property
    def environment(self) -> dict[str, str]:
        """What a child process needs in order to open this same workspace."""
        return {**os.environ, "RELOOK_HOME": str(self.home), "RELOOK_DATABASE_URL": self.url}

    def model_folder(self, run_id: int) -> Path:
        return self.home / "models" / str(run_id)

    def checkpoint_folder(self, dataset_id: int | None, settings: dict[str, Any]) -> Path:
        """The same for every run with these settings, so that a later one finds it."""
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
        return self.home / "checkpoints" / f"{dataset_id}-{digest[:16]}"

    def upload_folder(self, name: str) -> Path:
        return self.home / "uploads" / name

    def log_file(self, name: int | str) -> Path:
        return self.home / "logs" / f"{name}.log"

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction in which every query sees the same state."""
        with self.engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.engine.execution_options(writing=True).begin() as connection:
            yield connection

    def insert_gently(self, statement: sa.Insert, rows: pd.DataFrame) -> None:
        """Write many rows in short transactions, so that reviewers' decisions get in between."""
        for start in range(0, len(rows), CHUNK_ROWS):
            if start:
                time.sleep(0.02)
            with self.writing() as connection:
                insert(connection, statement, rows.iloc[start : start + CHUNK_ROWS])

    def _migrate(self) -> None:
        with self.reading() as connection:
            if sa.inspect(connection).has_table("alembic_version"):
                stored = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
                if stored == SCHEMA_VERSION:
                    return
                if stored > SCHEMA_VERSION:
                    raise RelookError(
                        f"A newer Relook wrote the workspace in {self.home}. Upgrade to open it."
                    )
        # Alembic takes a while to import, and most commands never need it.
        from alembic import command, config

        with self.writing() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "relook.core.store:migrations")
            command.upgrade(settings, "head")


def open_workspace() -> Workspace:
    """The workspace that RELOOK_HOME and RELOOK_DATABASE_URL name."""
    home = os.environ.get("RELOOK_HOME") or platformdirs.user_data_dir("relook", appauthor=False)
    return _opened(Path(home).expanduser().resolve(), os.environ.get("RELOOK_DATABASE_URL", ""))


_opened = cache(Workspace)


def _engine(url: str | sa.URL) -> sa.Engine:
    if sa.make_url(url).get_backend_name() != "sqlite":
        raise RelookError("RELOOK_DATABASE_URL must name a SQLite file, as in sqlite:///my.db.")
    engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -64000"
        )

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A transaction that reads first and writes later fails at once beside another writer,
        # whatever the timeout, unless it takes the write lock up front.
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine
