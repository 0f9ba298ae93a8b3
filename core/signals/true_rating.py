"""What a post's ratings say of its next ones.

In a Dirichlet, votes of 2 and 4 make further votes of 2 and 4 likelier, and a 3 no likelier. Here
each post has one true level that the text leaves uncertain, and a rating is that level plus its
annotator's noise (an ordered probit with a random effect). So those votes speak for a 3.
"""

import numpy as np
from scipy.special import ndtr, ndtri, softmax

LEVELS = np.linspace(-5, 5, 25)  # standard deviations from what the text suggests
OFF_CENTRE = 1.15  # the sine holds for a cut with half the votes above it, and others imply more
MOST_CORRELATION = 0.95
MOST_WEIGHT = 4  # times the prior's and the votes', since many votes can single out one level
CELLS = 200_000  # posts x labels at once


def after_ratings(priors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The Dirichlet with that posterior's mean and, over all cuts, its variance."""
    size = CELLS // max(priors.shape[1], 1)
    blocks = (np.split(one, range(size, len(one), size)) for one in (priors, counts))
    return np.concatenate(list(map(_posterior, *blocks, strict=True)))


def _posterior(priors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    total = priors.sum(axis=1, keepdims=True)
    # Two votes fall on one side of a cut with a correlation of 1 / (total + 1). This is its
    # tetrachoric counterpart.
    link = np.minimum(OFF_CENTRE * np.sin(np.pi / 2 / (total + 1)), MOST_CORRELATION)[:, None]
    cuts = ndtri(priors.cumsum(axis=1)[:, None, :-1] / total[:, None])
    below = ndtr((cuts - link**0.5 * LEVELS[:, None]) / (1 - link) ** 0.5)  # posts x levels x cuts
    chances = np.maximum(np.diff(below, prepend=0, append=1), 1e-12)
    belief = softmax(np.matvec(np.log(chances), counts) - LEVELS**2 / 2, axis=1)
    mean, square = np.vecmat(belief, below), np.vecmat(belief, below**2)
    within, between = (one.sum(axis=1, keepdims=True) for one in (mean - square, square - mean**2))
    most = MOST_WEIGHT * (total + counts.sum(axis=1, keepdims=True))
    return np.vecmat(belief, chances) * np.minimum((within + 1e-9) / (between + 1e-12), most)
