"""Ratings, as models see them: a mean, and for each cut in the scale the votes below and above it.

The stack then needs no model of its own for them. It fits two labels, below and above, with the
same weights at every cut, which makes it an ordinal regression (proportional odds, McCullagh 1980).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from relook.core.dataset import ratings

MARGIN = 0.05  # keeps the scale's ends finite in log odds
SMALLEST_SHARE = 1e-6


def mean_place(shares: np.ndarray, values: np.ndarray) -> np.ndarray:
    """From 0 for the lowest rating to 1 for the highest."""
    return shares @ ratings.places(values)


def as_shares(means: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each mean place, shared between the two ratings around it."""
    own = ratings.places(values)
    return np.column_stack([np.interp(means, own, label) for label in np.eye(len(own))])


def two_sided(log_odds: np.ndarray) -> np.ndarray:
    """As centred log chances of below and above, along a new second axis."""
    return np.stack([-log_odds / 2, log_odds / 2], axis=1)


def height(places: np.ndarray) -> np.ndarray:
    """Places on the scale, in log odds."""
    return logit(MARGIN + (1 - 2 * MARGIN) * places)


def odds_above(alpha: np.ndarray) -> np.ndarray:
    """The log odds of a vote above each cut, along the last axis."""
    below = alpha.cumsum(axis=-1)
    return -logit((below[..., :-1] / below[..., -1:]).clip(SMALLEST_SHARE, 1 - SMALLEST_SHARE))


@dataclass(frozen=True)
class Cuts:
    """One between each two neighbouring ratings.

    `signals` are cuts x signals, in log odds. They fall along the scale, and come before the
    posts' own among the stack's parameters.
    """

    values: np.ndarray
    signals: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, votes: np.ndarray) -> Cuts:
        """Cuts lie at the base rates if a model knows nothing, and midway if it knows all."""
        own = ratings.places(values)
        base_rates = odds_above(votes.sum(axis=0) + 1 / len(values))
        return cls(values, np.column_stack([base_rates, -height((own[1:] + own[:-1]) / 2)]))

    def cases(
        self, signals: np.ndarray, doubts: np.ndarray, votes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same three with a row for each post and cut. A few cuts stand for a long scale's."""
        cuts = np.flatnonzero(np.diff(ratings.coarse(self.values)[0].argmax(axis=1)))
        below = votes.cumsum(axis=1)[:, cuts]
        sides = np.stack([below, votes.sum(axis=1, keepdims=True) - below], axis=2)
        own = np.tile(two_sided(self.signals[cuts]), (len(votes), 1, 1))
        signals, doubts = (one.repeat(len(cuts), axis=0) for one in (signals, doubts))
        return np.concatenate([own, signals], axis=2), doubts, sides.reshape(-1, 2)

    def shares(self, bias: np.ndarray, weights: np.ndarray, signals: np.ndarray) -> np.ndarray:
        """Posts x labels."""
        own, theirs = np.split(weights, [self.signals.shape[1]])
        above = expit(np.diff(bias + signals @ theirs) + self.signals @ own)
        return -np.diff(above, prepend=1, append=0)
