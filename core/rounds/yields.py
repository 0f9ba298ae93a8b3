"""How many labels more votes would correct, and which votes to buy."""

from collections import Counter
from itertools import combinations_with_replacement

import numpy as np

from relook.core.dataset.votes import leading
from relook.core.signals.posterior import chance_of_votes, chance_outvoted, larger_panel

MOST_NEW = 6  # votes on one post in one round
CONTENDERS = 3
CLUSTER_SHARE = 0.25  # of the budget


def panels(counts: np.ndarray, most_votes: int | None) -> np.ndarray:
    """For each post, the size of the panel whose majority counts as right."""
    return np.maximum(most_votes, counts.sum(axis=1)) if most_votes else larger_panel(counts)


def chance_right(
    alpha: np.ndarray, counts: np.ndarray, labels: np.ndarray, panel: np.ndarray
) -> np.ndarray:
    return 1 - chance_outvoted(alpha, counts, labels, np.maximum(panel - counts.sum(axis=1), 0))


def corrections(
    alpha: np.ndarray, before: np.ndarray, after: np.ndarray, panel: np.ndarray
) -> np.ndarray:
    """Wrong labels made right minus right ones made wrong, as a chance for each post.

    `alpha` has seen the votes in `after`. A new tie keeps the old label, and an old tie is worth
    a toss between its labels.
    """
    gains, new = np.zeros(len(alpha)), leading(after)
    changed = (new >= 0) & (new != leading(before))
    old = before == before.max(axis=1, keepdims=True)
    weights = np.eye(old.shape[1])[new] - old / old.sum(axis=1, keepdims=True)
    rows, labels = np.nonzero(weights * changed[:, None])
    right = chance_right(alpha[rows], after[rows], labels, panel[rows])
    np.add.at(gains, rows, weights[rows, labels] * right)
    return gains


def expected_corrections(alpha: np.ndarray, counts: np.ndarray, panel: np.ndarray) -> np.ndarray:
    """Posts x 0 to MOST_NEW more votes, summed over every way that they could fall."""
    room = panel - counts.sum(axis=1)
    likeliest = np.lexsort([-alpha, -counts], axis=1)[:, :CONTENDERS]
    alpha, counts = (np.take_along_axis(v, likeliest, axis=1) for v in (alpha, counts))
    gains, labels = np.zeros((len(alpha), MOST_NEW + 1)), alpha.shape[1]
    for votes in range(1, MOST_NEW + 1):
        rows = room >= votes
        own, before, size = alpha[rows], counts[rows], counts[rows].sum(axis=1) + room[rows]
        for choices in combinations_with_replacement(range(labels), votes):
            new = np.bincount(choices, minlength=labels)
            gain = corrections(own + new, before, before + new, size)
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
