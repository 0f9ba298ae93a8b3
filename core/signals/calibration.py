"""Checking out-of-fold chances against the dataset's own votes."""

import numpy as np
import pandas as pd

from relook.core.dataset.ratings import far_sides
from relook.core.signals.folds import Examples
from relook.core.signals.posterior import chance_outvoted, updated

STANDARD_ERRORS = 2
BINS = 10
NO_SKILL = "on posts that it has not seen, the model does no better than the base rates"
ONE_LABEL = "a model needs votes for at least two labels"
SINGLE_VOTES = "too few posts have several votes to learn how far annotators differ"

Bins = list[dict[str, float]]


def has_skill(examples: Examples, priors: np.ndarray) -> bool:
    """Whether the priors foretell the votes better than the base rates do, beyond chance."""
    known = np.isfinite(priors).all(axis=1)
    base_rates = examples.shares[examples.fitted & known].sum(axis=0)
    return beats(examples, known, priors, np.broadcast_to(base_rates, priors.shape))


def beats(
    examples: Examples,
    among: np.ndarray,
    priors: np.ndarray,
    rival: np.ndarray,
    standard_errors: float = STANDARD_ERRORS,
) -> bool:
    """Whether the priors have a better Brier score than the rival's, on these posts."""
    rows = np.flatnonzero(among & examples.fitted)

    def misses(alpha: np.ndarray) -> np.ndarray:
        means = alpha[rows] / alpha[rows].sum(axis=1, keepdims=True)
        gaps = examples.shares[rows] - means
        # On a scale it is the ranked probability score, for which a near miss is a small one.
        return ((gaps if examples.values is None else gaps.cumsum(axis=1)) ** 2).sum(axis=1)

    gains = pd.Series(misses(rival) - misses(priors)).groupby(examples.groups[rows]).mean()
    return bool(gains.mean() > standard_errors * gains.sem())


def reliability(chances: np.ndarray, happened: np.ndarray, weights: np.ndarray) -> Bins:
    """For each tenth of the chances: their mean, how often it happened, and on how many posts."""
    cases = pd.DataFrame({"predicted": chances, "observed": happened, "posts": 1}, dtype=float)
    sums = cases.mul(weights, axis=0).groupby(np.minimum(chances * BINS // 1, BINS - 1)).sum()
    means = sums[["predicted", "observed"]].div(sums.posts, axis=0)
    return means.assign(posts=sums.posts).to_dict("records")


def error_reliability(examples: Examples, priors: np.ndarray) -> Bins:
    """Show one vote of a post that has three or more: do the rest outvote it as foretold?"""
    votes, values = examples.votes.sum(axis=1), examples.values
    usable = (votes >= 3) & np.isfinite(priors).all(axis=1)
    rows, labels = np.nonzero(examples.votes * usable[:, None])
    own, shown = examples.votes[rows, labels], np.eye(priors.shape[1])[labels]
    if values is None:
        belief = priors[rows] + shown
        outvoted = examples.votes[rows].max(axis=1, initial=0) > own
    else:
        belief = updated(priors[rows], shown, values)
        far = (examples.votes[rows] * far_sides(values)[:, labels]).sum(axis=2)
        outvoted = 2 * far.max(axis=0) > votes[rows]
    chances = chance_outvoted(belief, shown, labels, votes[rows] - 1, values)
    return reliability(chances, outvoted, own / votes[rows])
