"""Cheap signals: ridge regression on frozen embeddings and on character n-grams."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, inv
from scipy.sparse.linalg import LinearOperator

from relook.core.signals import ordinal
from relook.core.signals.folds import Examples
from relook.core.signals.ridge import Fit, operator, ridge
from relook.core.signals.signal import About, Signal

LANDMARKS = 1500
MOST_CELLS = 100_000_000  # so a large dataset gets fewer landmarks


@dataclass(frozen=True)
class Head:
    signals: list[Signal]
    fit: Fit  # its targets are the labels or else the mean rating, then any split vote
    values: np.ndarray | None

    def shares(self, features: LinearOperator, held: np.ndarray) -> np.ndarray:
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
    return _less(operator(vectors), vectors.mean(axis=0))


class Nystrom:
    """Each vector with its RBF likeness to a sample of the posts', so that a head can bend."""

    def __init__(self, examples: Examples, vectors: np.ndarray) -> None:
        count = min(LANDMARKS, MOST_CELLS // len(vectors))
        self.landmarks = vectors[np.unique(examples.groups, return_index=True)[1][:count]]
        count, width = self.landmarks.shape
        jitter = 0.01 * np.eye(count, dtype="f4")
        root = cholesky(self._likeness(self.landmarks) + jitter, lower=True)
        # These set the two side by side. Whitening weights is far less work than whitening posts.
        self.whitened = np.pad(inv(root).T, ((0, 0), (0, width)))
        self.scaled = 0.7 * np.eye(width, count + width, count, dtype="f4")
        features = self._uncentred(vectors)
        self.centre = features.H @ np.full(len(vectors), 1 / len(vectors), "f4")
        self.features = _less(features, self.centre)

    def of(self, vectors: np.ndarray) -> LinearOperator:
        return _less(self._uncentred(vectors), self.centre)

    def _likeness(self, vectors: np.ndarray) -> np.ndarray:
        likeness = vectors @ (2 * self.landmarks.T)
        likeness -= 2
        return np.exp(likeness, out=likeness)

    def _uncentred(self, vectors: np.ndarray) -> LinearOperator:
        likeness = operator(self._likeness(vectors)) @ operator(self.whitened)
        return likeness + operator(vectors) @ operator(self.scaled)


def _less(features: LinearOperator, centre: np.ndarray) -> LinearOperator:
    minus = np.full((features.shape[0], 1), -1, centre.dtype)
    return features + operator(minus) @ operator(centre[None])


def _as_shares(outputs: np.ndarray, labels: int, values: np.ndarray | None) -> np.ndarray:
    if values is not None:
        return ordinal.as_shares(outputs[:, 0], values)
    shares = np.clip(outputs[:, :labels], 0.05 / labels, 1)
    return shares / shares.sum(axis=1, keepdims=True)
