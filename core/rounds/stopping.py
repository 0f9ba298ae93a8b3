"""When more votes could no longer change a post's label.

`counts` are posts x labels, and `left` is the number of votes that each post could still get.
"""

import numpy as np

from relook.core.dataset.votes import leading
from relook.core.rounds.yields import MOST_NEW, contenders
from relook.core.signals.posterior import chance_of_votes, every_tally


def is_settled(counts: np.ndarray, left: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Whether the label stands however those votes fall. One that they could tie does not."""
    if values is None:
        second, first = np.sort(counts, axis=1)[:, -2:].T
        return (first - second > left) | (left <= 0)
    ends = np.eye(len(values), dtype=int)[[0, -1]]
    lowest, highest = (leading(counts + left[:, None] * end, values) for end in ends)
    return (lowest == highest) | (left <= 0)


def fewest_votes(counts: np.ndarray, left: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """That could settle each post, and so can be asked for at once with none wasted."""
    lead = counts.argmax(axis=1) if values is None else leading(counts, values)
    agreeing, fewest = np.eye(counts.shape[1], dtype=int)[lead], np.maximum(left, 0)
    for votes in range(fewest.max(initial=0) - 1, -1, -1):
        enough = (votes < left) & is_settled(counts + votes * agreeing, left - votes, values)
        fewest = np.where(enough, votes, fewest)
    return fewest


def expected_votes(
    alpha: np.ndarray, counts: np.ndarray, wanted: np.ndarray, values: np.ndarray | None
) -> np.ndarray:
    """That each post gets before it is settled: the sum of its chances to be open at each turn."""
    alpha, counts, values = contenders(alpha, counts, values)
    votes = np.maximum(wanted - MOST_NEW, 0.0)
    for given in range(MOST_NEW):
        for new in every_tally(alpha.shape[1], given):
            votes += chance_of_votes(alpha, new) * ~is_settled(counts + new, wanted - given, values)
    return votes
