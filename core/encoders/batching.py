"""Batches of posts of about the same length, so that little of the work goes to padding."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

PIECE = 2_000


def by_token_budget(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Longest first, with at most `tokens` in a padded batch."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def of_equal_length(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Like `by_token_budget`, with no padding at all."""
    for length in np.unique(lengths)[::-1]:
        rows = np.flatnonzero(lengths == length)
        yield from (rows[some] for some in by_token_budget(lengths[rows], tokens))


def tokenized(
    tokenizer: Callable[..., Any], texts: Sequence[str], truncation: bool = False
) -> list[np.ndarray]:
    """Some thousands at a time, since a tokenizer's full output takes kilobytes for each post."""
    pieces = (list(texts[start : start + PIECE]) for start in range(0, len(texts), PIECE))
    ids = (tokenizer(some, truncation=truncation, verbose=False)["input_ids"] for some in pieces)
    return [np.array(row, dtype=np.int64) for rows in ids for row in rows]
