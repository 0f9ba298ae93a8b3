"""The exceptions that front doors show as a message instead of a traceback."""

import errno
import os
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class RelookError(Exception):
    """A problem that the user can fix. Its message names the cause and the cure."""


class StoreError(RelookError):
    """Nothing is wrong with the request, so it may succeed later."""


@contextmanager
def full_disk_explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # SQLite, PostgreSQL, torch and safetensors report it in words, with no error number.
        signs = os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full"
        told = "".join(traceback.format_exception(error, limit=0))
        if isinstance(error, RelookError) or not any(sign in told for sign in signs):
            raise
        raise StoreError(
            "The disk is full. What was stored before is safe. Free some space, perhaps with "
            "`relook prune`, and try again."
        ) from error


def listed(names: Iterable[object], most: int = 30) -> str:
    """Quote names for a message, cutting long names and long lists short."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(t if len(t) <= 60 else t[:59] + "…") for t in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
