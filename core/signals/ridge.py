"""Ridge regression for every fold and target at once, which reads the features far fewer times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import sparray
from scipy.sparse.linalg import LinearOperator
from scipy.special import logit

from relook.core.signals.folds import FOLDS, Examples, fold_masks

TOLERANCE = 0.01  # the residual that may remain, as a share of the targets' spread
MOST_STEPS = 200
SMOOTHING = 5  # posts at the base rate that each feature is taken to have, besides its own


@dataclass(frozen=True)
class Fit:
    outputs: np.ndarray  # posts x targets, out of fold; NaN where there is no model
    weights: np.ndarray  # features x folds x targets
    intercepts: np.ndarray  # folds x targets; NaN where there is no model

    def predict(self, features: LinearOperator, held: np.ndarray) -> np.ndarray:
        """For further rows, each by the folds that `held` gives it."""
        outputs = features @ self.weights.reshape(len(self.weights), -1)
        return _over_folds(outputs.reshape(-1, *self.intercepts.shape) + self.intercepts, held)


def operator(matrix: np.ndarray | sparray) -> LinearOperator:
    """SciPy's `aslinearoperator` would copy the whole matrix to transpose it."""
    times, transposed = matrix.__matmul__, matrix.T.__matmul__
    return LinearOperator(matrix.shape, times, transposed, times, matrix.dtype, transposed)


def ridge(
    examples: Examples,
    features: LinearOperator,
    targets: np.ndarray,
    penalty: float,
    counts: bool = False,
) -> Fit:
    """Each target is fitted on the posts for which it is not NaN.

    Features that are `counts` are scaled by their naive Bayes log odds (Wang and Manning 2012), so
    that a few telling words are not drowned by the many others.
    """
    fitted, held = fold_masks(examples)
    shape = len(targets), FOLDS, targets.shape[1]
    # From here on there is a column for each fold and target.
    targets = np.tile(targets.astype(np.float32), FOLDS)
    used = fitted.repeat(shape[2], axis=1) & ~np.isnan(targets)
    sizes, targets = used.sum(axis=0, dtype=np.float32), np.where(used, targets, 0)
    means = targets.sum(axis=0) / np.maximum(sizes, 1)
    emphasis = _emphasis(features, used, targets, means) if counts else np.float32(1)

    def weights_of(dual: np.ndarray) -> np.ndarray:
        return emphasis * (features.H @ dual)

    dual = _solve(
        lambda d: used * (features @ weights_of(d)) + penalty * d, used * (targets - means)
    )
    weights, intercepts = weights_of(dual), np.where(sizes > 0, means, np.nan)
    outputs = _over_folds((features @ weights + intercepts).reshape(shape), held)
    return Fit(outputs, weights.reshape(-1, *shape[1:]), intercepts.reshape(shape[1:]))


def _over_folds(outputs: np.ndarray, held: np.ndarray) -> np.ndarray:
    scoring = held[:, :, None] & ~np.isnan(outputs)
    models = scoring.sum(axis=1)
    return np.where(scoring, outputs, 0).sum(axis=1) / np.where(models, models, np.nan)


def _emphasis(
    features: LinearOperator, used: np.ndarray, targets: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """Squared log odds, scaled so that a post's features have a length of about 1."""
    uses, means = features.H @ used.astype(np.float32), means.clip(0.001, 0.999)
    rates = (features.H @ targets + SMOOTHING * means) / (uses + SMOOTHING)
    squares = (logit(rates.clip(1e-6, 1 - 1e-6)) - logit(means)) ** 2
    return squares * used.sum(axis=0, dtype=np.float32) / ((uses * squares).sum(axis=0) + 1e-6)


def _solve(multiply: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray) -> np.ndarray:
    """Conjugate gradients. Each column steps alone, so that no fold hears of another."""
    solution, residual = np.zeros_like(wanted), wanted.copy()
    direction, left = residual.copy(), (residual**2).sum(axis=0)
    enough = TOLERANCE**2 * left
    for _ in range(MOST_STEPS):
        if not (active := left > enough).any():
            break
        image = multiply(direction)
        step = active * left / np.where(active, (direction * image).sum(axis=0), 1)
        solution += step * direction
        residual -= step * image
        left, before = (residual**2).sum(axis=0), np.where(active, left, np.inf)
        direction = residual + left / before * direction
    return solution
