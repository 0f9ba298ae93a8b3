"""The map: UMAP in two dimensions."""

import os
import warnings

import numpy as np
from platformdirs import user_cache_path

from relook.core.semantics.neighbours import nearest_others

NEIGHBOURS = 15


def lay_out(vectors: np.ndarray, seed: int) -> np.ndarray:
    """An x and a y for each unit vector. Identical vectors share a spot."""
    # UMAP would make an island of each heap of duplicates.
    distinct, spot = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) <= 2 * NEIGHBOURS:
        return _principal_plane(distinct)[spot]

    # Importing umap compiles it, which takes minutes unless the result is kept somewhere lasting.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("relook") / "numba"))
    import umap

    rows, cosines = nearest_others(distinct, NEIGHBOURS - 1)
    # UMAP expects each row to list itself first.
    graph = (
        np.column_stack([np.arange(len(distinct)), rows]).astype(np.int32),
        np.pad(np.maximum(1 - cosines, 0), ((0, 0), (1, 0))),
    )
    reducer = umap.UMAP(
        n_neighbors=NEIGHBOURS,
        metric="cosine",
        precomputed_knn=graph,
        init="pca",
        compatibility_layout=False,
        min_dist=0.02,
        n_epochs=200,
        repulsion_strength=3,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return reducer.fit_transform(distinct)[spot]


def _principal_plane(vectors: np.ndarray) -> np.ndarray:
    """For too few points to have neighbourhoods."""
    left, scale, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.pad(left * scale, ((0, 0), (0, 2)))[:, :2]
