"""How many labels more votes would correct, and which votes to buy.

Given a scale's `values`, a label is right unless it lies far from the panel's median.
"""

from collections import Counter

import numpy as np

from relook.core.dataset import ratings
from relook.core.dataset.votes import leading
from relook.core.signals.posterior import (
    chance_of_votes,
    chance_outvoted,
    every_tally,
    larger_panel,
)

MOST_NEW = 6  # votes on one post in one round
CONTENDERS = 3
CLUSTER_SHARE = 0.25  # of the budget


def panels(counts: np.ndarray, most_votes: int | None) -> np.ndarray:
    """For each post, the size of the panel whose majority counts as right."""
    return np.maximum(most_votes, counts.sum(axis=1)) if most_votes else larger_panel(counts)


def against(counts: np.ndarray, labels: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Each post's share of these votes that go against its label, or far from it."""
    opposed = ratings.at_odds(counts.shape[1], values)[labels]
    return 1 - (counts * ~opposed).sum(axis=1) / counts.sum(axis=1)


def doubt(alpha: np.ndarray, counts: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """The chance that a new vote goes against the label. A quick stand-in for the yield."""
    labels = counts.argmax(axis=1) if values is None else leading(counts, values)
    return against(alpha, labels, values)


def chance_right(
    alpha: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    panel: np.ndarray,
    values: np.ndarray | None = None,
) -> np.ndarray:
    more = np.maximum(panel - counts.sum(axis=1), 0)
    return 1 - chance_outvoted(alpha, counts, labels, more, values)


def corrections(
    alpha: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    panel: np.ndarray,
    values: np.ndarray | None = None,
) -> np.ndarray:
    """Wrong labels made right minus right ones made wrong, as a chance for each post.

    `alpha` has seen the votes in `after`. A new tie keeps the old label, and an old tie is worth
    a toss between its labels.
    """
    gains, new = np.zeros(len(alpha)), leading(after, values)
    lead, one_hot = leading(before, values), np.eye(before.shape[1])
    changed = (new >= 0) & (new != lead)
    old = np.where(lead[:, None] >= 0, one_hot[lead], before == before.max(axis=1, keepdims=True))
    weights = one_hot[new] - old / old.sum(axis=1, keepdims=True)
    rows, labels = np.nonzero(weights * changed[:, None])
    right = chance_right(alpha[rows], after[rows], labels, panel[rows], values)
    np.add.at(gains, rows, weights[rows, labels] * right)
    return gains


def contenders(
    alpha: np.ndarray, counts: np.ndarray, values: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The same, with few enough labels to go through every way that votes could fall."""
    if values is None:
        likeliest = np.lexsort([-alpha, -counts], axis=1)[:, :CONTENDERS]
        alpha, counts = (np.take_along_axis(v, likeliest, axis=1) for v in (alpha, counts))
        return alpha, counts, None
    points, values = ratings.coarse(values)
    return alpha @ points, counts @ points, values


def expected_corrections(
    alpha: np.ndarray, counts: np.ndarray, panel: np.ndarray, values: np.ndarray | None = None
) -> np.ndarray:
    """Posts x 0 to MOST_NEW more votes, summed over every way that they could fall."""
    room = panel - counts.sum(axis=1)
    alpha, counts, values = contenders(alpha, counts, values)
    gains, labels = np.zeros((len(alpha), MOST_NEW + 1)), alpha.shape[1]
    for votes in range(1, MOST_NEW + 1):
        rows = room >= votes
        own, before, size = alpha[rows], counts[rows], counts[rows].sum(axis=1) + room[rows]
        for new in every_tally(labels, votes):
            gain = corrections(own + new, before, before + new, size, values)
            gains[rows, votes] += chance_of_votes(own, new) * gain
    return gains


def allot(gains: np.ndarray, clusters: np.ndarray, budget: int, given: np.ndarray) -> np.ndarray:
    """Add votes to those `given`, best corrections per vote first, until `budget` is spent."""
    wanted, steps = given.copy(), _steps(gains, given)
    spent, left = Counter[int](), budget - given.sum()
    # The second pass spends what the other clusters had no use for.
    for cap in (max(CLUSTER_SHARE * budget, MOST_NEW), budget):
        for row, start, end in steps:
            cost = end - start
            if wanted[row] == start and cost <= min(left, cap - spent[clusters[row]]):
                wanted[row], left = end, left - cost
                spent[clusters[row]] += cost
    return wanted


def allot_evenly(gains: np.ndarray, each: int, budget: int, given: np.ndarray) -> np.ndarray:
    """As `allot`, where a post gets `each` votes or none. Equal gains keep their order."""
    order = np.lexsort([-gains[:, min(each, MOST_NEW)], given == 0])
    return each * np.isin(np.arange(len(gains)), order[: budget // each])


def _steps(gains: np.ndarray, start: np.ndarray) -> list[list[int]]:
    """(row, from, to), best first. A step spans several votes where fewer would change nothing."""
    rows, steps, rates = np.arange(len(gains)), [], []
    for _ in range(MOST_NEW):
        extra = np.arange(MOST_NEW + 1) - start[:, None]
        rate = (gains - gains[rows, start, None]) / np.where(extra > 0, extra, np.inf)
        end, best = rate.argmax(axis=1), rate.max(axis=1)
        useful = best > 1e-9
        steps.append(np.column_stack([rows, start, end])[useful])
        rates.append(best[useful])
        start = np.where(useful, end, start)
    return np.concatenate(steps)[np.argsort(-np.concatenate(rates), kind="stable")].tolist()
