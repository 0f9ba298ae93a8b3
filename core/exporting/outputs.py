"""Writing where the user says, but never over an imported file or a part of a workspace."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from relook.core import files
from relook.core.errors import RelookError
from relook.core.store import sources
from relook.core.store.workspace import DATABASE, Workspace

DATABASE_ENDINGS = ("", "-wal", "-shm", "-journal")
FILES_FOLDER = re.compile(r"files-[0-9a-f]{12}")
SQLITE_HEADER = b"SQLite format 3\0"


def save(workspace: Workspace, content: bytes, path: Path) -> None:
    check(workspace, path)
    if not path.exists():
        sources.release(workspace, path)
    files.save(content, path)


def check(workspace: Workspace, path: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a file or folder that must not be written. `inputs` are what the command reads."""
    try:
        if _is_of_a_workspace(workspace, path.resolve()):
            cause = "belongs to a workspace, a backup or another database"
        elif any(files.same_file(path, one) for one in inputs):
            cause = "is a file that this command reads"
        elif path.is_file() and (dataset := sources.importer_of(workspace, path)):
            cause = f"was imported into {dataset!r}"
        else:
            return
    except (OSError, RuntimeError) as error:  # the second is for a loop of links
        raise RelookError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error
    raise RelookError(f"{path} {cause}, so nothing was written. Choose another path.")


def _is_of_a_workspace(workspace: Workspace, path: Path) -> bool:
    """This one or any other. The home itself may be a folder that the user also works in."""
    if any(FILES_FOLDER.fullmatch(part) for part in path.parts):
        return True
    if path.match("logs/*.log") and _is_home(path.parents[1]):
        return True
    databases = [workspace.database_file] if workspace.database_file else []
    databases += [path.parent / DATABASE] if _is_home(path.parent) else []
    parts = [Path(f"{file}{ending}") for file in databases for ending in DATABASE_ENDINGS]
    # Before any file is opened: closing the database's would drop this process's locks on it.
    if any(path == part or files.same_file(path, part) for part in parts):
        return True
    return any(_is_sqlite(Path(str(path).removesuffix(ending))) for ending in DATABASE_ENDINGS)


def _is_home(folder: Path) -> bool:
    return any(FILES_FOLDER.fullmatch(one.name) for one in folder.glob("files-*"))


def _is_sqlite(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    return False
