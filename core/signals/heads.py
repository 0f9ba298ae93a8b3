"""Cheap signals: ridge regression on frozen embeddings and on character n-grams."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from relook.core.signals import ordinal
from relook.core.signals.folds import Examples
from relook.core.signals.ridge import Fit, ridge
from relook.core.signals.signal import About, Signal

LANDMARKS = 1500
MOST_CELLS = 100_000_000  # so a large dataset gets fewer landmarks
BLOCK = 1_000


@dataclass(frozen=True)
class Head:
    signals: list[Signal]
    fit: Fit  # its targets are the labels or else the mean rating, then any split vote
    values: np.ndarray | None

    def shares(self, features: np.ndarray, held: np.ndarray) -> np.ndarray:
        """For further texts, each by the folds that `held` gives it."""
        labels = self.signals[0].outputs.shape[1]
        return _as_shares(self.fit.predict(features, held), labels, self.values)


def head(
    name: str, examples: Examples, features: LinearOperator, penalty: float, counts: bool = False
) -> Head:
    """Learn each label's share of the votes or else their mean rating, and whether they split."""
    labels, splits = examples.counts.shape[1], examples.can_learn_disagreement
    split = [np.where(examples.repeated, examples.disagreed, np.nan)] if splits else []
    shares, values = examples.shares, examples.values
    targets = shares if values is None else ordinal.mean_place(shares, values)
    fit = ridge(examples, features, np.column_stack([targets, *split]), penalty, counts)
    signals = [Signal(name, About.LABEL, _as_shares(fit.outputs, labels, values))]
    if splits:
        doubts = np.clip(fit.outputs[:, -1:], 0, 1)
        signals.append(Signal(f"{name}, on split votes", About.DISAGREEMENT, doubts))
    return Head(signals, fit, values)


def linear(vectors: np.ndarray) -> LinearOperator:
    return aslinearoperator(vectors - vectors.mean(axis=0))


class Nystrom:
    """Each vector with its RBF likeness to a sample of the posts', so that a head can bend."""

    def __init__(self, examples: Examples, vectors: np.ndarray) -> None:
        count = min(LANDMARKS, MOST_CELLS // len(vectors))
        self.landmarks = vectors[np.unique(examples.groups, return_index=True)[1][:count]]
        jitter = 0.01 * np.eye(len(self.landmarks), dtype="f4")
        self.root = cholesky(self._likeness(self.landmarks) + jitter, lower=True)
        features = self._uncentred(vectors)
        self.centre = features.mean(axis=0)
        features -= self.centre
        self.features = aslinearoperator(features)

    def of(self, vectors: np.ndarray) -> np.ndarray:
        return self._uncentred(vectors) - self.centre

    def _likeness(self, vectors: np.ndarray) -> np.ndarray:
        return np.exp(2 * (vectors @ self.landmarks.T - 1))

    def _uncentred(self, vectors: np.ndarray) -> np.ndarray:
        features = np.empty((len(vectors), len(self.landmarks) + vectors.shape[1]), np.float32)
        for start in range(0, len(vectors), BLOCK):
            some = vectors[start : start + BLOCK]
            likeness = self._likeness(some).T
            whitened = solve_triangular(self.root, likeness, lower=True, check_finite=False).T
            features[start : start + BLOCK] = np.hstack([whitened, 0.7 * some])
        return features


def _as_shares(outputs: np.ndarray, labels: int, values: np.ndarray | None) -> np.ndarray:
    if values is not None:
        return ordinal.as_shares(outputs[:, 0], values)
    shares = np.clip(outputs[:, :labels], 0.05 / labels, 1)
    return shares / shares.sum(axis=1, keepdims=True)
