"""The exceptions that front doors show as a message instead of a traceback."""

import errno
import os
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Cure:
    """A way out of a problem. Each front door has its own name for the setting or the command."""

    words: str  # with a capital it opens a sentence, and else it is another way than the last
    setting: str = ""  # such as `several-labels`
    value: str = ""  # in capitals if it is for the user to choose, such as COL
    command: str = ""  # in place of a setting, such as `scan`

    def on_command_line(self) -> str:
        if self.command:
            return f"with `relook {self.command}`"
        return f"with --{self.setting} {self.value}".rstrip()


class RelookError(Exception):
    """A problem that the user can fix: its cause, and any cures that name a setting."""

    def __init__(self, cause: str, *cures: Cure) -> None:
        super().__init__(cause, *cures)
        self.cause, self.cures = cause, cures

    def worded(self, means: Callable[[Cure], str]) -> str:
        """`means` says how a front door's user applies a cure."""
        message = self.cause
        for cure in self.cures:
            opening = f"{message} " if cure.words[0].isupper() else f"{message[:-1]}, or "
            message = f"{opening}{cure.words} {means(cure)}."
        return message

    def __str__(self) -> str:
        return self.worded(Cure.on_command_line)

    @staticmethod
    def restored(message: str, stored: Iterable[dict[str, str]]) -> RelookError:
        """From its `str` and its cures' fields, as a failed run keeps them."""
        cures = [Cure(**fields) for fields in stored]
        # The cause is not kept twice, since it may quote a dataset and have to be erased.
        cause = message.removesuffix(str(RelookError(".", *cures)))
        return RelookError(message) if cause == message else RelookError(f"{cause}.", *cures)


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
