"""The stack: whichever signals exist, joined into a Dirichlet prior over each post's votes.

    mean = softmax(bias + Σ weight · log signal)       over the label signals
    log concentration = level + Σ weight · signal      over the disagreement signals

A low concentration means that annotators vote as one, whichever way; a high one, that they split
as the mean says. Both are fitted together, by the Dirichlet-multinomial likelihood of the votes.
Ratings are fitted as two labels at each cut in their scale.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from relook.core.progress import Progress
from relook.core.signals import ordinal
from relook.core.signals.folds import Examples, cross_fit
from relook.core.signals.posterior import DEFAULT_CONCENTRATION
from relook.core.signals.signal import About, Signal

SMALLEST_SHARE = 1e-3
MOST_FITTED = 20_000  # posts, which is plenty for a handful of weights


def stack(examples: Examples, signals: list[Signal]) -> np.ndarray:
    """Dirichlet parameters, one row a post, out of fold. NaN where no signal covers a post."""
    priors = np.full(examples.counts.shape, np.nan)
    if not signals:
        return priors
    known = np.column_stack([signal.known for signal in signals])
    # Posts added after a training run lack its signal, and get a stack without it.
    for pattern in np.unique(known, axis=0):
        usable = [signal for signal, has in zip(signals, pattern, strict=True) if has]
        if any(signal.about == About.LABEL for signal in usable):
            rows = (known == pattern).all(axis=1)
            covered = np.logical_and.reduce([signal.known for signal in usable])
            priors[rows] = _cross_fit(examples, usable, covered)[rows]
    return priors


def _cross_fit(examples: Examples, signals: list[Signal], covered: np.ndarray) -> np.ndarray:
    values, on_labels = examples.values, (s.outputs for s in signals if s.about == About.LABEL)
    opinions = np.stack([log_chances(one, values) for one in on_labels], axis=2)
    # Centred, so that a signal's weight does not fight with the bias over the base rate.
    opinions -= opinions[covered].mean(axis=0)
    doubts = np.hstack(
        [np.empty((len(covered), 0))] + [s.outputs for s in signals if s.about != About.LABEL]
    )
    doubts -= doubts[covered].mean(axis=0)

    def score(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        fitted = fitted[covered[fitted]]
        fitted = fitted[:: len(fitted) // MOST_FITTED + 1]
        votes = examples.votes[fitted]
        cuts = None if values is None else ordinal.Cuts.of(values, votes)
        parameters = fit_to(_fit, opinions[fitted], doubts[fitted], votes, cuts)
        mean, concentration = dirichlet(parameters, opinions[held], doubts[held], cuts)
        return mean * concentration[:, None]

    return cross_fit(examples, score, examples.counts.shape[1])


def log_chances(
    chances: np.ndarray, values: np.ndarray | None, floor: float = SMALLEST_SHARE
) -> np.ndarray:
    """As the stack reads them. Of chances on a scale, only their mean counts."""
    if values is None:
        return np.log(np.maximum(chances, floor))
    return ordinal.two_sided(ordinal.height(ordinal.mean_place(chances, values)))


def fit_to(
    fit: Callable[..., np.ndarray],
    opinions: np.ndarray,
    doubts: np.ndarray,
    votes: np.ndarray,
    cuts: ordinal.Cuts | None,
) -> np.ndarray:
    return fit(*cuts.cases(opinions, doubts, votes)) if cuts else fit(opinions, doubts, votes)


def dirichlet(
    parameters: np.ndarray,
    opinions: np.ndarray,
    doubts: np.ndarray,
    cuts: ordinal.Cuts | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the concentration of each post's prior."""
    labels, last = opinions.shape[1], len(parameters) - doubts.shape[1]
    bias, level, weights, slopes = np.split(parameters, [labels, labels + 1, last])
    if cuts:
        mean = cuts.shares(bias, weights, opinions)
    else:
        mean = softmax(bias + np.einsum("pls,s->pl", opinions, weights), axis=1)
    return np.maximum(mean, 1e-9), np.exp(np.clip(level + doubts @ slopes, -8, 8))


def negative_log_likelihood(
    opinions: np.ndarray, doubts: np.ndarray, counts: np.ndarray
) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """Of the votes under the Dirichlet-multinomial, up to a constant, and its gradient."""
    # Sums over a few labels are several times as quick with the posts side by side in memory.
    opinions, doubts = np.asfortranarray(opinions), np.asfortranarray(doubts)
    of_labels, of_posts = _log_rising(counts.T), _log_rising(counts.sum(axis=1))

    def at(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        mean, concentration = dirichlet(parameters, opinions, doubts)
        gain, by_log_alpha = of_labels(mean.T * concentration)
        loss, by_log_concentration = of_posts(concentration)
        total = by_log_alpha.sum(axis=0)
        by_logit, by_level = by_log_alpha.T - mean * total[:, None], total - by_log_concentration
        by_weight = np.einsum("pl,pls->s", by_logit, opinions)
        gradient = np.hstack([by_logit.sum(axis=0), by_level.sum(), by_weight, by_level @ doubts])
        return loss - gain, -gradient

    return at


def _log_rising(counts: np.ndarray) -> Callable[[np.ndarray], tuple[float, np.ndarray]]:
    """The sum of log(x (x + 1) ... (x + count - 1)), and its slope by each log x.

    A logarithm for each vote takes a fraction of the time of gamma functions.
    """
    flat = counts.ravel().astype(np.int64)
    cells = np.arange(len(flat)).repeat(flat)
    steps = np.arange(len(cells), dtype=float) - (flat.cumsum() - flat)[cells]

    def at(x: np.ndarray) -> tuple[float, np.ndarray]:
        factors = x.ravel()[cells] + steps
        slopes = np.bincount(cells, 1 / factors, len(flat)).reshape(x.shape)
        return np.log(factors).sum(), x * slopes

    return at


def most_likely(start: np.ndarray, bounds: list[tuple], *cases: np.ndarray) -> np.ndarray:
    """The parameters that fit the cases best, with a standard normal prior around `start`."""
    of_votes = negative_log_likelihood(*cases)

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = of_votes(parameters)
        drift = parameters - start
        return value + drift @ drift / 2, gradient + drift

    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def _fit(opinions: np.ndarray, doubts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    _, labels, signals = opinions.shape
    bias = np.log(counts.sum(axis=0) + 1)
    start = np.hstack(
        [bias, np.log(DEFAULT_CONCENTRATION), [1 / signals] * signals, [0] * doubts.shape[1]]
    )
    # Out-of-fold outputs lean slightly against their own fold's labels. A negative weight could
    # turn that into a leak, so none is allowed.
    free, positive = (None, None), (0, None)
    bounds = [free] * (labels + 1) + [positive] * signals + [positive] * doubts.shape[1]
    return most_likely(start, bounds, opinions, doubts, counts)
