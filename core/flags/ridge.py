"""Ridge regression for every fold and target at once, which reads the features far fewer times."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator

from relook.core.flags.folds import FOLDS, Examples, fold_masks

TOLERANCE = 0.01  # the residual that may remain, as a share of the targets' spread
MOST_STEPS = 200


@dataclass(frozen=True)
class Fit:
    outputs: np.ndarray  # posts x targets, out of fold; NaN where there is no model
    weights: np.ndarray  # features x folds x targets


def ridge(examples: Examples, features: LinearOperator, targets: np.ndarray, penalty: float) -> Fit:
    """Each target is fitted on the posts for which it is not NaN."""
    fitted, held = fold_masks(examples)
    used = fitted[:, :, None] & ~np.isnan(targets)[:, None]
    sizes, targets = used.sum(axis=0), np.nan_to_num(targets)[:, None]
    means = (used * targets).sum(axis=0) / np.maximum(sizes, 1)
    centred = (used * (targets - means)).astype(np.float32).reshape(len(used), -1)
    weights = features.H @ _solve(features, used.reshape(centred.shape), centred, penalty)
    scoring = held[:, :, None] & (sizes > 0)
    total = (scoring * ((features @ weights).reshape(used.shape) + means)).sum(axis=1)
    models = scoring.sum(axis=1)
    return Fit(total / np.where(models, models, np.nan), weights.reshape(len(weights), FOLDS, -1))


def _solve(
    features: LinearOperator, used: np.ndarray, centred: np.ndarray, penalty: float
) -> np.ndarray:
    """Conjugate gradients on the dual. Each column steps alone, so no fold hears of another."""
    solution, residual = np.zeros_like(centred), centred.copy()
    direction, left = residual.copy(), (residual**2).sum(axis=0)
    enough = TOLERANCE**2 * left
    for _ in range(MOST_STEPS):
        if not (active := left > enough).any():
            break
        image = used * (features @ (features.H @ direction)) + penalty * direction
        step = active * left / np.where(active, (direction * image).sum(axis=0), 1)
        solution += step * direction
        residual -= step * image
        left, before = (residual**2).sum(axis=0), np.where(active, left, np.inf)
        direction = residual + left / before * direction
    return solution
