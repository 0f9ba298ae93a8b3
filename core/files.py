"""Writing a file so that a kill or a full disk leaves the earlier one as it was."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from relook.core.errors import RelookError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    part = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with part.open("xb") as output:
            if path.exists():
                shutil.copymode(path, part)
            yield output
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def save(content: bytes, path: Path) -> None:
    try:
        # A pipe or a device cannot be replaced, and a read-only file must not be.
        direct = path.exists() and not (path.is_file() and os.access(path, os.W_OK))
        with path.open("wb") if direct else replacing(path.resolve()) as output:
            output.write(content)
    except OSError as error:
        raise RelookError(f"Cannot write {path}: {error.strerror}.") from error
