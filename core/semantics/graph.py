"""One graph of nearest neighbours, for the map, for near-duplicates and for a flag's evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.semantics.compiling import imported
from relook.core.semantics.neighbours import EXACT_UP_TO, nearest, nearest_others

NEIGHBOURS = 14
MOSTLY_KNOWN = 0.8
BLOCK = 100  # rows, whose candidates fit in a core's cache


@dataclass(frozen=True)
class Graph:
    """Its nodes are distinct texts, since a heap of copies would be all of a post's neighbours."""

    node: np.ndarray  # each post's
    firsts: np.ndarray  # each node's first post
    neighbours: np.ndarray  # each node's nearest other nodes, nearest first
    cosines: np.ndarray

    @classmethod
    def of(
        cls, vectors: np.ndarray, copies: np.ndarray, known: pd.DataFrame | None = None
    ) -> Graph:
        """`known` holds an earlier graph's `nearest_posts` for some of the posts, all by row."""
        node, _ = pd.factorize(copies)
        firsts = np.unique(node, return_index=True)[1]
        points = vectors[firsts]
        old, at = np.unique(node[:0] if known is None else node[known.index], return_index=True)
        mostly_known = len(old) >= MOSTLY_KNOWN * len(points)
        if known is not None and known.shape[1] == NEIGHBOURS and mostly_known:
            candidates = _extended(old, node[known.to_numpy()[at]], points)
        elif len(points) > EXACT_UP_TO:
            candidates = _approximate(points)
        else:
            return cls(node, firsts, *nearest_others(points, NEIGHBOURS))
        return cls(node, firsts, *_nearest_among(candidates, points))

    @property
    def nearest_posts(self) -> np.ndarray:
        return self.firsts[self.neighbours][self.node]


def _extended(old: np.ndarray, known: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`known` lists the neighbours of the `old` nodes. Only pairs with a new one need comparing."""
    if not len(new := np.delete(np.arange(len(points)), old)):
        return known
    of_old = np.hstack([known, new[nearest(points[old], points[new], NEIGHBOURS)[0]]])
    of_new = nearest(points[new], points, of_old.shape[1])[0]
    return np.vstack([of_old, of_new])[np.argsort(np.append(old, new))]


def _approximate(points: np.ndarray) -> np.ndarray:
    index = imported("pynndescent").NNDescent(points, "cosine", n_neighbors=20, random_state=0)
    return index.neighbor_graph[0]


def _nearest_among(candidates: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cosines = np.empty(candidates.shape, points.dtype)
    for start in range(0, len(points), BLOCK):
        own = slice(start, start + BLOCK)
        cosines[own] = np.einsum("pd,pcd->pc", points[own], points[candidates[own]])
    cosines[(candidates == np.arange(len(points))[:, None]) | (candidates < 0)] = -np.inf
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(candidates, best, axis=1), np.take_along_axis(cosines, best, axis=1)
