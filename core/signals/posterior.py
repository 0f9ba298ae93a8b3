"""Questions about a Dirichlet distribution over how annotators would vote."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.special import gammaln, ndtr

from relook.core.dataset import ratings
from relook.core.signals.true_rating import after_ratings

# Single votes say nothing about concentration. Then the model counts for this many votes.
DEFAULT_CONCENTRATION = 4.0
EXACT_UP_TO = 12  # more votes
MOST_RATERS = 7  # in a panel whose every tally is counted
BLOCK = 10_000  # posts
LEAST_BELIEF = 0.02  # votes, for a label


def updated(priors: np.ndarray, counts: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    if values is None:
        return np.maximum(priors + counts, LEAST_BELIEF)
    return after_ratings(np.maximum(priors, 2 * LEAST_BELIEF / max(len(values), 2)), counts)


def larger_panel(counts: np.ndarray) -> np.ndarray:
    """Over twice each post's votes, so that any label could be outvoted."""
    votes = counts.sum(axis=1)
    return votes + np.maximum(votes + 1, 4)


def every_tally(labels: int, votes: int) -> np.ndarray:
    """A row of counts for each way in which so many votes can fall."""
    choices = combinations_with_replacement(range(labels), votes)
    return np.array([np.bincount(one, minlength=labels) for one in choices])


def chance_of_votes(alpha: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The chance that so many new votes come out as `counts`."""
    return _ways(alpha, counts).prod(axis=-1) / _ways(alpha.sum(axis=-1), counts.sum(axis=-1))


def chance_outvoted(
    alpha: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    more: np.ndarray,
    values: np.ndarray | None = None,
) -> np.ndarray:
    """The chance that another label leads once `more` votes have joined each post's `counts`.

    On a scale, it is the chance that their median lies far from the label.
    """
    if values is not None:
        return chances_far(alpha, counts, labels, more, values).sum(axis=0).clip(0, 1)
    chances = np.empty(len(alpha))
    for size in np.unique(more):
        rows = more == size
        upheld = _chance_upheld if size <= EXACT_UP_TO else _rough_chance_upheld
        chances[rows] = 1 - upheld(alpha[rows], counts[rows], labels[rows], int(size))
    return np.clip(chances, 0, 1)


def chances_far(
    alpha: np.ndarray, counts: np.ndarray, labels: np.ndarray, more: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """2 x posts: that most votes end up far below the label, and that most end up far above it.

    Exactly, since the new votes on one side are beta-binomial.
    """
    sides = ratings.far_sides(values)[:, labels]
    far, near = (alpha * sides).sum(axis=2), (alpha * ~sides).sum(axis=2)
    lacking = (counts.sum(axis=1) + more) // 2 + 1 - (counts * sides).sum(axis=2)
    chances = np.zeros(far.shape)
    for size in np.unique(more):
        own, new = (more == size) & (far > 0), np.arange(size + 1)
        logs = _log_ways(far[own, None], new) + _log_ways(near[own, None], size - new)
        logs -= _log_ways((far + near)[own, None], size)
        chances[own] = (np.exp(logs) * (new >= lacking[own, None])).sum(axis=1)
    return chances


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
    # Labels x votes x posts, so that each step runs along memory. `_ways`, vote by vote.
    factors = np.ones((alpha.shape[1], more + 1, len(alpha)))
    for n in range(more):
        factors[:, n + 1] = factors[:, n] * (alpha.T + n) / (n + 1)
    own_factors, leads = factors[labels, :, posts], counts[posts, labels] - counts.T
    factors[labels, :, posts] = votes == 0
    upheld = np.zeros(len(alpha))
    for own in range(more + 1):
        size = more - own + 1
        product, *others = factors[:, :size] * (votes[:size, None] <= leads[:, None] + own)
        for factor in others:
            terms = [np.einsum("vp,vp->p", product[: n + 1], factor[n::-1]) for n in range(size)]
            product = np.array(terms)
        upheld += own_factors[:, own] * product[-1]
    return upheld / _ways(alpha.sum(axis=1), np.array(more))


def _ways(alpha: np.ndarray, votes: np.ndarray) -> np.ndarray:
    return np.exp(_log_ways(alpha, votes))


def _log_ways(alpha: np.ndarray, votes: np.ndarray) -> np.ndarray:
    return gammaln(alpha + votes) - gammaln(alpha) - gammaln(votes + 1)


def chance_of_split(alpha: np.ndarray, panel: int, values: np.ndarray | None = None) -> np.ndarray:
    """The chance that a new panel of this many annotators would have `disagreed`."""
    if values is not None:
        return _chance_of_spread(alpha, min(panel, MOST_RATERS), values)
    total = alpha.sum(axis=1, keepdims=True)
    all_agree = gammaln(alpha + panel) - gammaln(alpha) - gammaln(total + panel) + gammaln(total)
    return np.clip(1 - np.exp(all_agree).sum(axis=1), 0, 1)


def _chance_of_spread(alpha: np.ndarray, panel: int, values: np.ndarray) -> np.ndarray:
    """The sum over all tallies that split. Each one's log chance has a term for each rating."""
    points, values = ratings.coarse(values)
    tallies, votes = every_tally(len(values), panel), np.arange(panel + 1)
    terms = np.equal.outer(tallies[ratings.disagreed(tallies, values)], votes).astype(float)
    chances = []
    for some in np.split(alpha @ points, range(BLOCK, len(alpha), BLOCK)):
        logs = np.tensordot(_log_ways(some[:, :, None], votes), terms, ((1, 2), (1, 2)))
        logs -= _log_ways(some.sum(axis=1, keepdims=True), np.array(panel))
        chances.append(np.exp(logs).sum(axis=1))
    return np.concatenate(chances).clip(0, 1)
