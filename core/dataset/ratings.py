"""Which answers are at odds. For a choice that is any two labels, and on a scale only distant ones.

`values` are the labels' places on an ordered question's scale, lowest first, and else None.
"""

import numpy as np
import pandas as pd

FAR = 0.4  # of the scale's length, which comes to two steps on a scale of five
ROUNDING = 1e-9
SMALLEST_CAMP = 0.25  # of the votes, and at least two of them
CAMPS_APART = 0.5  # of the scale's length, between their means
CAMPS_EXPLAIN = 0.85  # of the variance. Two halves of an even scatter explain three quarters.
MOST_POINTS, COARSE_POINTS = 7, 5


def places(values: np.ndarray) -> np.ndarray:
    """From 0 for the lowest rating to 1 for the highest."""
    return (values - values[:1]) / (np.ptp(values) if len(values) > 1 else 1)


def positions(labels: int, values: np.ndarray | None) -> np.ndarray:
    """Such that two labels are at odds from 1 apart. Ratings that are only a step apart are not."""
    if values is None or labels < 3:
        return np.arange(labels, dtype=float)
    own = places(values)
    return own / (max(FAR, 1.5 * np.diff(own).min()) - ROUNDING)


def at_odds(labels: int, values: np.ndarray | None) -> np.ndarray:
    """Labels x labels."""
    own = positions(labels, values)
    return abs(own[:, None] - own) >= 1


def positions_of(answers: pd.Series, labels: list[str], values: np.ndarray | None) -> np.ndarray:
    """NaN for one that is no label."""
    return np.append(positions(len(labels), values), np.nan)[pd.Index(labels).get_indexer(answers)]


def far_sides(values: np.ndarray) -> np.ndarray:
    """2 x labels x labels: for each rating those far below it, and those far above it."""
    far = at_odds(len(values), values)
    return np.stack([np.tril(far), np.triu(far)])


def any_at_odds(counts: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Whether any two of each post's votes are."""
    voted = counts > 0
    if values is None or len(values) < 3:
        return voted.sum(axis=1) > 1
    lowest, highest = voted.argmax(axis=1), len(values) - 1 - voted[:, ::-1].argmax(axis=1)
    return voted.any(axis=1) & at_odds(len(values), values)[lowest, highest]


def disagreed(counts: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Whether each post's votes split: ratings do if far apart on average, or in two camps."""
    split = any_at_odds(counts, values)
    if values is not None and len(own := counts[split]):
        split[split] = (spread(own, values) > FAR + ROUNDING) | (camps(own, values) > 0)
    return split


def spread(counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The mean distance between two of a post's ratings, as a share of the scale's length."""
    votes, below = counts.sum(axis=1), counts.cumsum(axis=1)[:, :-1]
    distances = (below * (votes[:, None] - below)) @ np.diff(places(values))
    return 2 * distances / np.maximum(votes * (votes - 1), 1)


def camps(counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where a post's ratings form two camps, the upper one's first column. Elsewhere 0."""
    own, votes = places(values), counts.sum(axis=1, keepdims=True)
    lower, sums = counts.cumsum(axis=1), (counts * own).cumsum(axis=1)
    upper, total = votes - lower, sums[:, -1:]
    gaps = (total - sums) / np.maximum(upper, 1) - sums / np.maximum(lower, 1)
    # Both are the number of votes times a sum of squares.
    between, whole = lower * upper * gaps**2, votes * (counts @ own**2)[:, None] - total**2
    parted = np.minimum(lower, upper) >= np.maximum(SMALLEST_CAMP * votes, 2)
    parted &= (gaps > CAMPS_APART - ROUNDING) & (between >= CAMPS_EXPLAIN * whole)
    return np.where(parted.any(axis=1), (between * parted).argmax(axis=1) + 1, 0)


def coarse(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A scale short enough to count all ways to vote: labels x its points, and its values."""
    if len(values) <= MOST_POINTS:
        return np.eye(len(values), dtype=int), values
    points, nearest = np.unique(np.rint(places(values) * (COARSE_POINTS - 1)), return_inverse=True)
    return np.eye(len(points), dtype=int)[nearest], points
