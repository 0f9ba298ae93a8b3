"""Batches of posts of about the same length, so that little of the work goes to padding."""

from collections.abc import Iterator

import numpy as np


def by_token_budget(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """Longest first, with at most `tokens` in a padded batch."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size
