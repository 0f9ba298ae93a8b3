"""Questions about a Dirichlet distribution over how annotators would vote."""

import numpy as np
from scipy.special import gammaln, ndtr

# Single votes say nothing about concentration. Then the model counts for this many votes.
DEFAULT_CONCENTRATION = 4.0
EXACT_UP_TO = 12  # more votes


def updated(priors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.maximum(priors + counts, 0.02)


def larger_panel(counts: np.ndarray) -> np.ndarray:
    """Over twice each post's votes, so that any label could be outvoted."""
    votes = counts.sum(axis=1)
    return votes + np.maximum(votes + 1, 4)


def chance_of_votes(alpha: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The chance that so many new votes come out as `counts`."""
    return _ways(alpha, counts).prod(axis=-1) / _ways(alpha.sum(axis=-1), counts.sum(axis=-1))


def chance_outvoted(
    alpha: np.ndarray, counts: np.ndarray, labels: np.ndarray, more: np.ndarray
) -> np.ndarray:
    """The chance that another label leads once `more` votes have joined each post's `counts`."""
    chances = np.empty(len(alpha))
    for size in np.unique(more):
        rows = more == size
        upheld = _chance_upheld if size <= EXACT_UP_TO else _rough_chance_upheld
        chances[rows] = 1 - upheld(alpha[rows], counts[rows], labels[rows], int(size))
    return np.clip(chances, 0, 1)


def _rough_chance_upheld(
    alpha: np.ndarray, counts: np.ndarray, labels: np.ndarray, more: int
) -> np.ndarray:
    """The lead over each rival is about normal, and the closest rival decides."""
    own, total = (np.arange(len(alpha)), labels), alpha.sum(axis=1, keepdims=True)
    means = alpha / total
    gaps, sums = means[own][:, None] - means, means[own][:, None] + means
    spread = np.sqrt(more * (sums - gaps**2) * (total + more) / (total + 1))
    leads = counts[own][:, None] - counts + more * gaps + 0.5
    leads[own] = np.inf
    return ndtr(leads / spread).min(axis=1)


def _chance_upheld(
    alpha: np.ndarray, counts: np.ndarray, labels: np.ndarray, more: int
) -> np.ndarray:
    """Exactly. A Dirichlet-multinomial is a product with a factor for each label's new votes, so
    multiplying polynomials sums over every way to share the votes that no rival wins by.
    """
    posts, votes = np.arange(len(alpha)), np.arange(more + 1)
    factors = _ways(alpha[:, :, None], votes)
    own_factors, own_counts = factors[posts, labels], counts[posts, labels]
    factors[posts, labels] = votes == 0
    upheld = np.zeros(len(alpha))
    for own in range(more + 1):
        left = more - own
        allowed = counts[:, :, None] + votes <= (own_counts + own)[:, None, None]
        product = np.broadcast_to(votes[: left + 1] == 0, (len(alpha), left + 1))
        for factor in np.moveaxis(factors * allowed, 1, 0):
            terms = [(product[:, : n + 1] * factor[:, n::-1]).sum(axis=1) for n in range(left + 1)]
            product = np.column_stack(terms)
        upheld += own_factors[:, own] * product[:, left]
    return upheld / _ways(alpha.sum(axis=1), np.array(more))


def _ways(alpha: np.ndarray, votes: np.ndarray) -> np.ndarray:
    return np.exp(gammaln(alpha + votes) - gammaln(alpha) - gammaln(votes + 1))


def chance_of_split(alpha: np.ndarray, panel: int) -> np.ndarray:
    """The chance that a new panel of this many annotators would not be unanimous."""
    total = alpha.sum(axis=1, keepdims=True)
    all_agree = gammaln(alpha + panel) - gammaln(alpha) - gammaln(total + panel) + gammaln(total)
    return np.clip(1 - np.exp(all_agree).sum(axis=1), 0, 1)
