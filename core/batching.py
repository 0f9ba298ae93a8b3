"""Batches of posts of about the same length, so that little of the work goes to padding."""

from collections.abc import Iterator

import numpy as np


def by_token_budget(lengths: np.ndarray, tokens: int) -> Iterator[np.ndarray]:
    """For inference: longest first, with at most `tokens` in a padded batch."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, tokens // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def shuffled_by_length(
    lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """For training: sorted only within random pools, so that each epoch pairs posts anew."""
    order = rng.permutation(len(lengths))
    batches = []
    for pool in np.split(order, range(size * 32, len(order), size * 32)):
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += np.split(pool, range(size, len(pool), size))
    return [batches[i] for i in rng.permutation(len(batches))]
