"""The files that were imported. Each batch lists its own."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

import sqlalchemy as sa

from relook.core.files import same_file
from relook.core.store import tables as t
from relook.core.store.workspace import Workspace


class Fingerprint(TypedDict):
    path: str  # empty for an upload
    size: int
    sha256: str


def of_upload(content: bytes) -> Fingerprint:
    return Fingerprint(path="", size=len(content), sha256=hashlib.sha256(content).hexdigest())


def of_file(path: Path) -> Fingerprint:
    return Fingerprint(path=str(path.resolve()), size=path.stat().st_size, sha256=_hash(path))


def add(workspace: Workspace, batch_id: int, files: list[Fingerprint]) -> None:
    """The same rows may come again from another file."""
    with workspace.writing() as connection:
        known = connection.scalar(sa.select(t.batches.c.sources).filter_by(id=batch_id)) or []
        _store(connection, batch_id, known + [file for file in files if file not in known])


def importer_of(workspace: Workspace, path: Path) -> str | None:
    """The name of a dataset that this existing file was imported into."""
    for row in _batches(workspace):
        if row.sources is None and _is_named_in(row, path):
            return row.name
        if any(_is_source(path, source) for source in row.sources or []):
            return row.name
    return None


def release(workspace: Workspace, path: Path) -> None:
    """Free the path of a source that is no longer there. Its content is still known."""
    name = str(path.resolve())
    for row in _batches(workspace):
        if any(source["path"] == name for source in row.sources or []):
            left = [s | {"path": ""} if s["path"] == name else s for s in row.sources]
            with workspace.writing() as connection:
                _store(connection, row.id, left)


def _is_source(path: Path, source: Fingerprint) -> bool:
    """By its path, or by its content if it was uploaded or has moved. A mere copy is not."""
    original = Path(source["path"])
    return same_file(path, original) or (_holds(path, source) and not _holds(original, source))


def _holds(path: Path, source: Fingerprint) -> bool:
    with suppress(OSError):
        same_size = path.is_file() and path.stat().st_size == source["size"]
        return same_size and _hash(path) == source["sha256"]
    return False


def _is_named_in(row: sa.Row, path: Path) -> bool:
    """Release 0.1.0 kept only names, in its remarks. An export of that name would be newer."""
    names = {one.name.removesuffix(".gz") for one in (path, path.resolve())}
    titles = tuple(name + ending for name in names for ending in (": ", ", sheet "))
    named = any(remark.startswith(titles) for remark in row.report.get("remarks", []))
    return named and path.stat().st_mtime <= row.created_at


def _batches(workspace: Workspace) -> Sequence[sa.Row]:
    with workspace.reading() as connection:
        return connection.execute(sa.select(t.batches, t.datasets.c.name).join(t.datasets)).all()


def _store(connection: sa.Connection, batch_id: int, files: list[Fingerprint]) -> None:
    connection.execute(t.batches.update().filter_by(id=batch_id), {"sources": files})


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
