"""K-means within each label, with the post nearest each centroid as its anchor (SharedCon)."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

POSTS_PER_CLUSTER = 20


@dataclass(frozen=True)
class Clusters:
    membership: np.ndarray  # each post's cluster
    anchors: np.ndarray  # each cluster's anchor, as a row of the posts


def cluster_within_labels(
    vectors: np.ndarray, labels: np.ndarray, most: int, seed: int, fitted: np.ndarray | None = None
) -> Clusters:
    """Make up to `most` clusters a label: fewer where the label has few posts.

    Posts outside `fitted` join the nearest cluster of their label without moving it.
    """
    membership = np.empty(len(vectors), dtype=np.int64)
    anchors: list[int] = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        shaping = fitted[rows] if fitted is not None else np.ones(len(rows), dtype=bool)
        if not shaping.any():
            shaping = ~shaping
        count = min(most, math.ceil(shaping.sum() / POSTS_PER_CLUSTER))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            kmeans = KMeans(count, random_state=seed).fit(vectors[rows[shaping]])
        # Identical posts can leave a centroid with no members.
        distances = kmeans.transform(vectors[rows])
        distances = distances[:, np.unique(distances[shaping].argmin(axis=1))]
        closest = distances.argmin(axis=1)
        for cluster in np.argsort(-np.bincount(closest), kind="stable"):
            members = np.flatnonzero((closest == cluster) & shaping)
            membership[rows[closest == cluster]] = len(anchors)
            anchors.append(rows[members[distances[members, cluster].argmin()]])
    return Clusters(membership, np.array(anchors, dtype=np.int64))
