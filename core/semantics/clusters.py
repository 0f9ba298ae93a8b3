"""K-means within each label, with the post nearest each centroid as its anchor (SharedCon)."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

POSTS_PER_CLUSTER = 20
MOST_FITTED = 50_000  # of a label's posts. K-means copies them twice, and more add nothing.
KEPT_WITHIN = 0.25  # of the number of clusters that a label should have now
STEPS_ON = 3  # of k-means from the earlier centres, which would otherwise drift for no reason


@dataclass(frozen=True)
class Clusters:
    membership: np.ndarray  # each post's cluster
    distances: np.ndarray  # from its centroid; infinite for a post that did not shape it

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each cluster's rows of the posts, nearest its centroid first."""
        order = np.lexsort([self.distances, self.membership])
        return np.split(order, np.bincount(self.membership).cumsum()[:-1])

    @property
    def anchors(self) -> np.ndarray:
        return np.array([rows[0] for rows in self.members], dtype=np.int64)

    def central(self, count: int) -> list[list[int]]:
        return [rows[:count].tolist() for rows in self.members]


def cluster_within_labels(
    vectors: np.ndarray,
    labels: np.ndarray,
    most: int,
    seed: int,
    fitted: np.ndarray | None = None,
    posts_per_cluster: int = POSTS_PER_CLUSTER,
    earlier: np.ndarray | None = None,
) -> Clusters:
    """Make up to `most` clusters a label: fewer where the label has few posts.

    Posts outside `fitted` join the nearest cluster of their label without moving it. `earlier` has
    the number of each post's last cluster, or 0, and those clusters' centres are the start.
    """
    membership = np.empty(len(vectors), dtype=np.int64)
    remoteness, made = np.empty(len(vectors)), 0
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        shaping = fitted[rows] if fitted is not None else np.ones(len(rows), dtype=bool)
        if not shaping.any():
            shaping = ~shaping
        count = min(most, math.ceil(shaping.sum() / posts_per_cluster))
        sample = rows[shaping][:: math.ceil(shaping.sum() / MOST_FITTED)]
        points, start = vectors[sample], np.zeros(0) if earlier is None else earlier[sample]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            kmeans = _kmeans(points, count, seed, start).fit(points)
        blocks = np.array_split(rows, math.ceil(len(rows) / MOST_FITTED))
        distances = np.concatenate([kmeans.transform(vectors[block]) for block in blocks])
        # Identical posts can leave a centroid with no members.
        distances = distances[:, np.unique(distances[shaping].argmin(axis=1))]
        closest = distances.argmin(axis=1)
        largest_first = np.argsort(-np.bincount(closest), kind="stable")
        membership[rows] = made + np.argsort(largest_first)[closest]
        remoteness[rows] = np.where(shaping, distances.min(axis=1), np.inf)
        made += len(largest_first)
    return Clusters(membership, remoteness)


def numbers_of(clusters: Clusters, earlier: np.ndarray, highest: int) -> np.ndarray:
    """Each takes the number of the `earlier` one whose members it has, or one past `highest`."""
    numbers = np.zeros(len(clusters.members), dtype=np.int64)
    shared = pd.crosstab(clusters.membership[earlier > 0], earlier[earlier > 0])
    for row, column in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
        # A cluster that only took in a stray from another is a new one.
        if 4 * shared.iat[row, column] >= shared.iloc[:, column].sum():
            numbers[shared.index[row]] = shared.columns[column]
    return np.where(numbers > 0, numbers, highest + np.cumsum(numbers == 0))


def _kmeans(points: np.ndarray, count: int, seed: int, earlier: np.ndarray) -> KMeans:
    known = np.unique(earlier[earlier > 0])
    if not len(known) or abs(len(known) - count) > max(1, KEPT_WITHIN * count):
        return KMeans(count, random_state=seed)
    centres = np.array([points[earlier == number].mean(axis=0) for number in known])
    is_mostly_known = np.count_nonzero(earlier) > 0.9 * len(points)
    return KMeans(len(known), init=centres, max_iter=STEPS_ON if is_mostly_known else 300)
