"""How many labels are still wrong: the model's count, held to the votes that a round bought."""

import numpy as np
from scipy.special import softmax

from relook.core.dataset.ratings import at_odds
from relook.core.rounds.yields import chance_right
from relook.core.signals.posterior import chance_of_votes

# How far the model may be off on the odds of a vote against the label, as a logarithm.
SHIFTS = np.linspace(-4, 4, 41)
SPREAD = 1.5
DRAWS = 4_000


def belief_in_shifts(
    alpha: np.ndarray, labels: np.ndarray, new: np.ndarray, values: np.ndarray | None = None
) -> np.ndarray:
    """The chance of each shift, given `new` votes that `alpha` has not seen."""
    opposed = at_odds(alpha.shape[1], values)[labels]
    fits = [
        np.log(chance_of_votes(_shifted(alpha, opposed, s), new) + 1e-300).sum() for s in SHIFTS
    ]
    return softmax(np.array(fits) - SHIFTS**2 / (2 * SPREAD**2))


def wrong_labels(
    belief: np.ndarray,
    alpha: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    panel: np.ndarray,
    posts: int,
    values: np.ndarray | None = None,
) -> np.ndarray:
    """Draws of the number that are wrong among `posts`, of which the arrays hold a sample."""
    if not len(alpha):
        return np.zeros(DRAWS)
    rng, likely = np.random.default_rng(posts), SHIFTS[belief > 1e-5]
    opposed = at_odds(alpha.shape[1], values)[labels]
    rates = [
        1 - chance_right(_shifted(alpha, opposed, s), counts, labels, panel, values).mean()
        for s in likely
    ]
    step = SHIFTS[1] - SHIFTS[0]
    shifts = rng.choice(SHIFTS, DRAWS, p=belief) + rng.uniform(-step / 2, step / 2, DRAWS)
    return rng.binomial(posts, np.interp(shifts, likely, rates).clip(0, 1))


def _shifted(alpha: np.ndarray, opposed: np.ndarray, shift: float) -> np.ndarray:
    moved = alpha * np.where(opposed, np.exp(shift), 1)
    return moved * alpha.sum(axis=1, keepdims=True) / moved.sum(axis=1, keepdims=True)
