"""K-means within each label, with the post nearest each centroid as its anchor (SharedCon)."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

POSTS_PER_CLUSTER = 20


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
) -> Clusters:
    """Make up to `most` clusters a label: fewer where the label has few posts.

    Posts outside `fitted` join the nearest cluster of their label without moving it.
    """
    membership = np.empty(len(vectors), dtype=np.int64)
    remoteness, made = np.empty(len(vectors)), 0
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        shaping = fitted[rows] if fitted is not None else np.ones(len(rows), dtype=bool)
        if not shaping.any():
            shaping = ~shaping
        count = min(most, math.ceil(shaping.sum() / posts_per_cluster))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            kmeans = KMeans(count, random_state=seed).fit(vectors[rows[shaping]])
        # Identical posts can leave a centroid with no members.
        distances = kmeans.transform(vectors[rows])
        distances = distances[:, np.unique(distances[shaping].argmin(axis=1))]
        closest = distances.argmin(axis=1)
        largest_first = np.argsort(-np.bincount(closest), kind="stable")
        membership[rows] = made + np.argsort(largest_first)[closest]
        remoteness[rows] = np.where(shaping, distances.min(axis=1), np.inf)
        made += len(largest_first)
    return Clusters(membership, remoteness)
