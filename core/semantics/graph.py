"""One graph of nearest neighbours, for the map, for near-duplicates and for a flag's evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.semantics.neighbours import nearest, nearest_others

NEIGHBOURS = 14
EXACT_UP_TO = 40_000
MOSTLY_KNOWN = 0.8


@dataclass(frozen=True)
class Graph:
    """Its nodes are distinct texts, since a heap of copies would be all of a post's neighbours."""

    node: np.ndarray  # each post's
    firsts: np.ndarray  # each node's first post
    neighbours: np.ndarray  # each node's nearest other nodes, nearest first
    cosines: np.ndarray

    @classmethod
    def of(
        cls, vectors: np.ndarray, copies: np.ndarray, known: np.ndarray | None = None
    ) -> "Graph":
        """`known` is an earlier graph's `nearest_posts`, from when there were fewer posts."""
        node, _ = pd.factorize(copies)
        firsts = np.unique(node, return_index=True)[1]
        points = vectors[firsts]
        old = 0 if known is None else np.searchsorted(firsts, len(known))
        if known is not None and known.shape[1] == NEIGHBOURS and old >= MOSTLY_KNOWN * len(firsts):
            candidates = _extended(node[known[firsts[:old]]], points)
        elif len(points) > EXACT_UP_TO:
            candidates = _approximate(points)
        else:
            return cls(node, firsts, *nearest_others(points, NEIGHBOURS))
        return cls(node, firsts, *_nearest_among(candidates, points))

    @property
    def nearest_posts(self) -> np.ndarray:
        return self.firsts[self.neighbours][self.node]


def _extended(known: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Only pairs with a new node need comparing."""
    old, new = np.split(points, [len(known)])
    if not len(new):
        return known
    of_old = np.hstack([known, len(old) + nearest(old, new, NEIGHBOURS)[0]])
    return np.vstack([of_old, nearest(new, points, of_old.shape[1])[0]])


def _approximate(points: np.ndarray) -> np.ndarray:
    from pynndescent import NNDescent

    return NNDescent(points, "cosine", n_neighbors=20, random_state=0).neighbor_graph[0]


def _nearest_among(candidates: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cosines = np.column_stack([np.einsum("pd,pd->p", points, points[c]) for c in candidates.T])
    cosines[(candidates == np.arange(len(points))[:, None]) | (candidates < 0)] = -np.inf
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(candidates, best, axis=1), np.take_along_axis(cosines, best, axis=1)
