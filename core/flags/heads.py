"""Cheap signals: ridge regression on frozen embeddings and on character n-grams."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from relook.core.flags.folds import Examples
from relook.core.flags.ridge import ridge
from relook.core.flags.signal import About, Signal

LANDMARKS = 1500
MOST_CELLS = 100_000_000  # so a large dataset gets fewer landmarks
BLOCK = 10_000


@dataclass(frozen=True)
class Head:
    signals: list[Signal]
    weights: np.ndarray  # features x folds x targets: the labels, then any split vote


def head(
    name: str, examples: Examples, features: LinearOperator, penalty: float, counts: bool = False
) -> Head:
    """Learn each label's share of the votes and, where the data allows, whether they split."""
    labels, splits = examples.counts.shape[1], examples.can_learn_disagreement
    split = [np.where(examples.repeated, examples.split, np.nan)] if splits else []
    fit = ridge(examples, features, np.column_stack([examples.shares, *split]), penalty, counts)
    shares = np.clip(fit.outputs[:, :labels], 0.05 / labels, 1)
    signals = [Signal(name, About.LABEL, shares / shares.sum(axis=1, keepdims=True))]
    if splits:
        doubts = np.clip(fit.outputs[:, labels:], 0, 1)
        signals.append(Signal(f"{name}, on split votes", About.DISAGREEMENT, doubts))
    return Head(signals, fit.weights)


def linear(vectors: np.ndarray) -> LinearOperator:
    return aslinearoperator(vectors - vectors.mean(axis=0))


def curved(examples: Examples, vectors: np.ndarray) -> LinearOperator:
    """Each vector with its RBF likeness to a sample of others (Nyström), so a head can bend."""
    count = min(LANDMARKS, MOST_CELLS // len(vectors))
    landmarks = vectors[np.unique(examples.copies, return_index=True)[1][:count]]

    def likeness(some: np.ndarray) -> np.ndarray:
        return np.exp(2 * (some @ landmarks.T - 1))

    root = cholesky(likeness(landmarks) + 0.01 * np.eye(len(landmarks), dtype="f4"), lower=True)
    features = np.empty((len(vectors), len(landmarks) + vectors.shape[1]), np.float32)
    for start in range(0, len(vectors), BLOCK):
        some = vectors[start : start + BLOCK]
        whitened = solve_triangular(root, likeness(some).T, lower=True, check_finite=False).T
        features[start : start + BLOCK] = np.hstack([whitened, 0.7 * some])
    features -= features.mean(axis=0)
    return aslinearoperator(features)
