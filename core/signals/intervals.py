"""A share with its 95% interval."""

from typing import Any, NamedTuple

import numpy as np

Z = 1.96


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def words(self, shape: str = ".0%") -> str:
        return f"{self.value:{shape}} ({self.low:{shape}} to {self.high:{shape}})"


def mean_share(shares: np.ndarray, votes: np.ndarray | None = None) -> Estimate:
    """The mean of one share for each post, which may rest on several `votes`.

    It is Wilson's interval. Votes on one post are alike, so the sample's size is the number of
    independent votes that would vary as much (Korn and Graubard, 1998).
    """
    if not len(shares):
        return Estimate(np.nan, np.nan, np.nan)
    mean, size = float(np.mean(shares)), float(len(shares))
    if votes is not None and (variance := float(np.var(shares))) > 0:
        size = min(size * mean * (1 - mean) / variance, float(votes.sum()))
    low, high = wilson(mean, size)
    return Estimate(mean, max(low, 0), min(high, 1))


def wilson(share: Any, size: Any, z: float = Z) -> tuple[Any, Any]:
    """The interval's two ends, for numbers or for arrays of them."""
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * (share * (1 - share) / size + z**2 / (4 * size**2)) ** 0.5 / (1 + z**2 / size)
    return centre - half, centre + half
