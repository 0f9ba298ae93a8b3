"""Writing a file so that a kill or a full disk leaves the earlier one as it was, and no other."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from relook.core.errors import RelookError

OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Where a file cannot be written without a name, it has a plain one beside `path`."""
    part = path.with_name(_part_prefix(path) + secrets.token_hex(4))
    nameless = _nameless_file(path.parent)
    try:
        with nameless or part.open("xb") as output:
            if path.exists():
                shutil.copymode(path, OPEN_FILES / str(output.fileno()) if nameless else part)
            yield output
            if nameless:
                _give_name(nameless, part)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def save(content: bytes, path: Path) -> None:
    try:
        # A pipe or a device cannot be replaced, and a read-only file must not be.
        direct = path.exists() and not (path.is_file() and os.access(path, os.W_OK))
        with path.open("wb") if direct else replacing(path.resolve()) as output:
            output.write(content)
        _remove_parts(path.resolve())
    except OSError as error:
        raise RelookError(f"Cannot write {path}: {error.strerror}.") from error


def same_file(first: Path, second: Path) -> bool:
    """Whether both exist and are one file, however they are spelled or linked."""
    with suppress(OSError):
        return first.samefile(second)
    return False


def _part_prefix(path: Path) -> str:
    return f"{path.name[:50]}.unfinished-"


def _remove_parts(path: Path) -> None:
    """Those that a killed process left."""
    with suppress(OSError):
        for part in path.parent.glob(glob.escape(_part_prefix(path)) + "[0-9a-f]" * 8):
            part.unlink()


def _nameless_file(folder: Path) -> BinaryIO | None:
    """One that vanishes with this process. Linux has them, on most file systems."""
    if hasattr(os, "O_TMPFILE") and OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _give_name(file: BinaryIO, path: Path) -> None:
    file.flush()
    # Python follows the link in /proc only when it is given a descriptor, which is then unused.
    os.link(OPEN_FILES / str(file.fileno()), path, src_dir_fd=file.fileno())
