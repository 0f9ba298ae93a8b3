"""The map: UMAP in two dimensions."""

import warnings

import numpy as np

from relook.core.semantics.compiling import imported
from relook.core.semantics.graph import NEIGHBOURS, Graph
from relook.core.semantics.neighbours import nearest

PLACING_NEIGHBOURS = 3
ROOM, ROOM_IN_TRAINED = 0.1, 0.7
EVENED = 10  # directions
OUTLYING = 0.5  # percent of the posts, on each side


def lay_out(vectors: np.ndarray, graph: Graph, seed: int, room: float = ROOM) -> np.ndarray:
    """An x and a y for each unit vector. Copies share a spot, and others get about `room`."""
    points = vectors[graph.firsts]
    if len(points) <= 2 * (NEIGHBOURS + 1) or not np.ptp(points, axis=0).any():
        return _principal_plane(points)[graph.node]

    # UMAP expects each row to list itself first.
    known = (
        np.column_stack([np.arange(len(points)), graph.neighbours]).astype(np.int32),
        np.pad(np.maximum(1 - graph.cosines, 0), ((0, 0), (1, 0))),
    )
    reducer = imported("umap").UMAP(
        n_neighbors=NEIGHBOURS + 1,
        metric="cosine",
        precomputed_knn=known,
        init="pca",
        compatibility_layout=False,
        min_dist=room,
        n_epochs=200,
        repulsion_strength=3,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return _drawn_in(reducer.fit_transform(points))[graph.node]


def evened(vectors: np.ndarray) -> np.ndarray:
    """With the strongest directions shrunk to equal strength.

    Training piles a model's variance into a few, and UMAP would draw those as threads.
    """
    centred = vectors - vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    spreads = np.sqrt(variances.clip(min=1e-12))
    most = spreads[-min(EVENED, len(spreads), max(len(vectors) // 10, 1))]
    even = centred @ (directions * np.minimum(1, most / spreads))
    even /= np.sqrt(np.einsum("pd,pd->p", even, even))[:, None].clip(min=1e-9)
    return even


def extend(spots: np.ndarray, vectors: np.ndarray, graph: Graph) -> np.ndarray:
    """Leave posts on their `spots`, and put each that has NaN among its nearest of them."""
    points, known = vectors[graph.firsts], ~np.isnan(spots[:, 0])
    placed = np.full((len(points), 2), np.nan)
    placed[graph.node[known]] = spots[known]
    new = np.isnan(placed[:, 0])
    around = placed[~new][nearest(points[new], points[~new], PLACING_NEIGHBOURS)[0]]
    # Neighbours may lie on different islands, and their mean in the sea between.
    placed[new] = 0.8 * np.median(around, axis=1) + 0.2 * around[:, 0]
    return placed[graph.node]


def _drawn_in(spots: np.ndarray) -> np.ndarray:
    """A few posts on far islands would otherwise leave most of the window empty."""
    low, high = np.percentile(spots, [OUTLYING, 100 - OUTLYING], axis=0)
    within, margin = spots.clip(low, high), 0.06 * (high - low) + 1e-6
    beyond = spots - within
    return within + beyond * margin / (margin + abs(beyond))


def _principal_plane(vectors: np.ndarray) -> np.ndarray:
    """For points that are too few, or too alike, to have neighbourhoods."""
    left, scale, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.pad(left * scale, ((0, 0), (0, 2)))[:, :2]
