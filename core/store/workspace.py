"""A workspace is a database, and a folder for what does not fit in one."""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import platformdirs
import sqlalchemy as sa

from relook.core.errors import RelookError, StoreError, full_disk_explained
from relook.core.store import erasure, upgrading
from relook.core.store import tables as t
from relook.core.store.engines import create_engine

SCHEMA_VERSION = "0002"
DATABASE = "relook.db"
CHUNK_ROWS = 1_000
PAUSE_SECONDS = 0.01


class Workspace:
    def __init__(self, home: Path, url: str = "") -> None:
        self.home, self.url = home, url
        try:
            if not url.startswith("postgres"):
                self._make(home)
            self.engine = create_engine(
                url or sa.URL.create("sqlite", database=str(home / DATABASE))
            )
            self.is_shared = self.engine.dialect.name == "postgresql"  # among machines
            file = Path(self.engine.url.database or "")
            self.database_file = None if self.is_shared else file.resolve()
            self.token = self._opened_token()
            if not self.is_shared:
                self._make(self.files)
        except OSError as error:
            raise RelookError(
                f"Cannot open the workspace in {home}: {error.strerror}. Check RELOOK_HOME."
            ) from error
        if not self.files.is_dir():
            raise RelookError(
                f"RELOOK_HOME is {home}, which is not this database's: it has no folder "
                f"{self.files.name}. Every machine must mount the same one. If it is lost, create "
                "that folder; only the trained models are gone."
            )

    @property
    def files(self) -> Path:
        """Named after the database, so that neither is ever paired with a stranger."""
        return self.home / f"files-{self.token}"

    @property
    def is_erasing(self) -> bool:
        """Whether a reader still keeps deleted rows in the database's files."""
        return bool(self.database_file and erasure.is_pending(self.database_file))

    @property
    def environment(self) -> dict[str, str]:
        """What a child process needs in order to open this same workspace."""
        return {**os.environ, "RELOOK_HOME": str(self.home), "RELOOK_DATABASE_URL": self.url}

    def model_folder(self, run_id: int) -> Path:
        return self.files / "models" / str(run_id)

    def checkpoint_folder(self, dataset_id: int | None, settings: dict[str, Any]) -> Path:
        """The same for every run with these settings, so that a later one finds it."""
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
        return self.files / "checkpoints" / f"{dataset_id}-{digest[:16]}"

    def upload_folder(self, name: str) -> Path:
        return self.files / "uploads" / name

    def log_file(self, name: int | str) -> Path:
        return self.home / "logs" / f"{name}.log"

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction in which every query sees the same state."""
        with self.faults_explained(), self.engine.begin() as connection:
            yield connection
        self._finish_erasing()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.faults_explained(), self.engine.execution_options(writing=True).begin() as own:
            yield own
        self._finish_erasing()

    @contextmanager
    def faults_explained(self) -> Iterator[None]:
        driver_error: type[Exception] = self.engine.dialect.loaded_dbapi.Error
        try:
            with full_disk_explained():
                yield
        except (sa.exc.DBAPIError, driver_error) as error:
            # Later lines may quote a row.
            cause = str(getattr(error, "orig", error)).splitlines()[0].rstrip(".")
            which = "that RELOOK_DATABASE_URL names" if self.url else self.home / DATABASE
            raise StoreError(f"Cannot use the database {which}: {cause}.") from error

    def write_in_chunks(
        self,
        rows: pd.DataFrame,
        write: Callable[[sa.Connection, pd.DataFrame], object],
        chunk: int = CHUNK_ROWS,
    ) -> None:
        """A short transaction for each chunk, so that reviewers' decisions get in between."""
        for start in range(0, len(rows), chunk):
            time.sleep(PAUSE_SECONDS * bool(start))
            with self.writing() as connection:
                write(connection, rows.iloc[start : start + chunk])

    def close(self) -> None:
        self.engine.dispose()

    def _finish_erasing(self) -> None:
        if self.database_file and self.is_erasing:
            erasure.try_to_finish(self.database_file)

    def _opened_token(self) -> str:
        with self.reading() as connection:
            version, token = "", None
            if sa.inspect(connection).has_table("alembic_version"):
                version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
                token = connection.scalar(sa.select(t.workspace.c.token))
        if version > SCHEMA_VERSION:
            raise RelookError(
                f"A newer Relook wrote the workspace in {self.home}. Upgrade to open it."
            )
        if version < SCHEMA_VERSION:
            upgrade = upgrading.upgraded(self.engine, self.database_file)
            with self.faults_explained(), upgrade as connection:
                if not (token := connection.scalar(sa.select(t.workspace.c.token))):
                    token = self.token = secrets.token_hex(6)
                    connection.execute(t.workspace.insert(), {"token": token})
                    self._make(self.home, self.files)
        if self.database_file:
            upgrading.remove_copies(self.database_file)
        return str(token)

    @staticmethod
    def _make(*folders: Path) -> None:
        for folder in folders:
            # Posts are sensitive, so a new folder is closed to other accounts.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_workspace() -> Workspace:
    """The workspace that RELOOK_HOME and RELOOK_DATABASE_URL name."""
    home = os.environ.get("RELOOK_HOME") or platformdirs.user_data_dir("relook", appauthor=False)
    return _opened(Path(home).expanduser().resolve(), os.environ.get("RELOOK_DATABASE_URL", ""))


_opened = cache(Workspace)
