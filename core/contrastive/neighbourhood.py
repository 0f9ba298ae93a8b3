"""The neighbourhood vote of Perspectives on Hate (Rizzi et al. 2024)."""

from dataclasses import dataclass

import numpy as np

from relook.core.semantics.neighbours import nearest
from relook.core.signals.metrics import macro_f1

SIZES = np.arange(5, 151)
MARGINS = range(1, 31)
LEAST_TO_SEARCH = 5  # dev posts of each kind, agreed and disagreed


@dataclass(frozen=True)
class Rule:
    size: int  # the paper's n
    margin: int


# The paper's values, for where there are too few dev posts to search on.
DOMAIN_SPECIFIC, GENERAL = Rule(50, 2), Rule(59, 7)


@dataclass(frozen=True)
class Pool:
    """Posts with several votes: their unit vectors, and whether their voters disagreed."""

    vectors: np.ndarray
    disagreed: np.ndarray

    def __add__(self, other: Pool) -> Pool:
        return Pool(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def vote(self, queries: np.ndarray, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """The share of each query's neighbours that disagreed, and the forecast."""
        neighbours = self._neighbours(queries, rule.size)
        return neighbours.mean(axis=1), _forecast(_leads(neighbours)[:, -1], rule.margin)

    def search(self, dev: Pool, fallback: Rule) -> Rule:
        """The n and the margin with the best macro-F1 on dev posts."""
        truth, sizes = dev.disagreed, SIZES[len(self.vectors) >= SIZES]
        if min(truth.sum(), (~truth).sum()) < LEAST_TO_SEARCH or not len(sizes):
            return fallback
        leads = _leads(self._neighbours(dev.vectors, sizes[-1]))[:, sizes - 1]
        matrices = np.empty((len(MARGINS), len(sizes), 2, 2))
        for row, margin in enumerate(MARGINS):
            for kind, posts in enumerate([leads[~truth], leads[truth]]):
                said_yes = _forecast(posts, margin).sum(axis=0)
                matrices[row, :, kind] = np.column_stack([len(posts) - said_yes, said_yes])
        row, column = divmod(int(macro_f1(matrices).argmax()), len(sizes))
        return Rule(int(sizes[column]), MARGINS[row])

    def _neighbours(self, queries: np.ndarray, size: int) -> np.ndarray:
        return self.disagreed[nearest(queries, self.vectors, size)[0]]


def _leads(neighbours: np.ndarray) -> np.ndarray:
    """Disagreed minus agreed, among the nearest one, two, three and so on."""
    return np.where(neighbours, 1, -1).cumsum(axis=1)


def _forecast(lead: np.ndarray, margin: int) -> np.ndarray:
    """Disagreement where the two differ by less than the margin, else the majority's way."""
    return (np.abs(lead) < margin) | (lead > 0)
