"""The files that were imported. Each import's report lists its own, under `sources`."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import sqlalchemy as sa

from relook.core.files import same_file
from relook.core.importing.files import File, Source
from relook.core.store import tables as t
from relook.core.store.workspace import Workspace


class Fingerprint(TypedDict):
    path: str  # empty for an upload
    size: int
    sha256: str


def fingerprints(sources: Sequence[Source]) -> list[Fingerprint]:
    found = []
    for source in sources:
        if isinstance(source, File):
            digest = hashlib.sha256(source.content).hexdigest()
            found.append(Fingerprint(path="", size=len(source.content), sha256=digest))
        elif isinstance(source, str | Path) and (path := Path(source).resolve()).is_file():
            found.append(Fingerprint(path=str(path), size=path.stat().st_size, sha256=_hash(path)))
    return found


def record(connection: sa.Connection, import_id: int, files: list[Fingerprint]) -> None:
    """Add to an import's files, since the same rows may come again from another."""
    report = connection.execute(sa.select(t.imports.c.report).filter_by(id=import_id)).scalar_one()
    known = report.get("sources", [])
    _store(connection, import_id, report, known + [file for file in files if file not in known])


def importer_of(workspace: Workspace, path: Path) -> str | None:
    """The name of a dataset that this existing file was imported into."""
    for row in _imports(workspace):
        if "sources" not in row.report and _is_named_in(row, path):
            return row.name
        if any(_is_source(path, source) for source in row.report.get("sources", [])):
            return row.name
    return None


def release(workspace: Workspace, path: Path) -> None:
    """Free the path of a source that is no longer there. Its content is still known."""
    name = str(path.resolve())
    for row in _imports(workspace):
        if any(source["path"] == name for source in row.report.get("sources", [])):
            left = [s | {"path": ""} if s["path"] == name else s for s in row.report["sources"]]
            with workspace.writing() as connection:
                _store(connection, row.id, row.report, left)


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


def _imports(workspace: Workspace) -> Sequence[sa.Row]:
    with workspace.reading() as connection:
        return connection.execute(sa.select(t.imports, t.datasets.c.name).join(t.datasets)).all()


def _store(
    connection: sa.Connection, import_id: int, report: dict[str, Any], files: list[Fingerprint]
) -> None:
    change = t.imports.update().filter_by(id=import_id)
    connection.execute(change, {"report": report | {"sources": files}})


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
