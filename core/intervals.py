"""A share with its 95% interval."""

from typing import NamedTuple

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
    centre = (mean + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * (mean * (1 - mean) / size + Z**2 / (4 * size**2)) ** 0.5 / (1 + Z**2 / size)
    return Estimate(mean, max(centre - half, 0), min(centre + half, 1))
