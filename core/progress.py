"""How long work reports on itself without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share of the work that is done, from 0 to 1."""


def silent(share: float) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Report a piece of the work that spans `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))
