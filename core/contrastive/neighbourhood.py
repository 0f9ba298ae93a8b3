"""The neighbourhood vote of Perspectives on Hate (Rizzi et al. 2024)."""

from dataclasses import dataclass

import numpy as np

from relook.core.semantics.neighbours import nearest


@dataclass(frozen=True)
class NeighbourhoodVote:
    share: np.ndarray  # of the neighbours, those whose voters disagreed
    disagreement: np.ndarray


def neighbourhood_vote(
    queries: np.ndarray, pool: np.ndarray, disagreed: np.ndarray, size: int = 50, margin: int = 2
) -> NeighbourhoodVote:
    """Predict disagreement where |agreed - disagreed| < margin, else follow the neighbours."""
    neighbours = disagreed[nearest(queries, pool, size)[0]]
    lead = neighbours.sum(axis=1) - (~neighbours).sum(axis=1)
    return NeighbourhoodVote(neighbours.mean(axis=1), (np.abs(lead) < margin) | (lead > 0))
