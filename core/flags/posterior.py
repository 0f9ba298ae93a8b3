"""Two questions about a Dirichlet distribution over how annotators would vote."""

import numpy as np
from scipy.special import gammainc, gammaincinv, gammaln

NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)


def chance_outvoted(alpha: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The chance that a large panel would prefer some other label to the given one.

    A Dirichlet draw is independent gammas, rescaled. The label wins when its gamma is the largest,
    which is integrated over that gamma's quantiles.
    """
    is_own = np.arange(alpha.shape[1]) == labels[:, None]
    own = alpha[is_own]
    wins = np.zeros(len(alpha))
    for node, weight in zip((NODES + 1) / 2, WEIGHTS / 2, strict=True):
        beaten = gammainc(alpha, gammaincinv(own, node)[:, None])
        wins += weight * beaten.prod(axis=1, where=~is_own)
    return np.clip(1 - wins, 0, 1)


def chance_of_split(alpha: np.ndarray, panel: int) -> np.ndarray:
    """The chance that a new panel of this many annotators would not be unanimous."""
    total = alpha.sum(axis=1, keepdims=True)
    all_agree = gammaln(alpha + panel) - gammaln(alpha) - gammaln(total + panel) + gammaln(total)
    return np.clip(1 - np.exp(all_agree).sum(axis=1), 0, 1)
