"""The one exception that front doors show as a message instead of a traceback."""

from collections.abc import Iterable


class RelookError(Exception):
    """A problem that the user can fix. Its message names the cause and the cure."""


def listed(names: Iterable[object], most: int = 30) -> str:
    """Quote names for a message, cutting long names and long lists short."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(t if len(t) <= 60 else t[:59] + "…") for t in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
