"""Cheap signals: logistic regression on frozen embeddings and on character n-grams."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from relook.core.flags.folds import Examples, cross_fit
from relook.core.flags.signal import About, Signal
from relook.core.progress import Progress, silent

LANDMARKS = 2000

Features = Any  # a dense or a sparse matrix, one row a post


def label_head(
    name: str, examples: Examples, features: Features, progress: Progress = silent
) -> Signal:
    def score(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        return _regress(features[fitted], examples.shares[fitted], features[held])

    outputs = cross_fit(examples, score, examples.counts.shape[1], progress=progress)
    return Signal(name, About.LABEL, outputs)


def disagreement_head(name: str, examples: Examples, features: Features) -> Signal:
    """Learn directly which posts split their voters."""

    def score(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        fitted = fitted[examples.repeated[fitted]]
        targets = np.eye(2)[examples.split[fitted].astype(int)]
        return _regress(features[fitted], targets, features[held])[:, 1:]

    return Signal(name, About.DISAGREEMENT, cross_fit(examples, score, 1))


def kernel_head(name: str, examples: Examples, vectors: np.ndarray) -> Signal:
    """A head that can bend: it reads a post's likeness to each of a sample of others."""
    fitted = vectors[examples.fitted]
    kernel = Nystroem(gamma=1, n_components=min(LANDMARKS, len(fitted)), random_state=0)
    # Doubled, which loosens the regression's penalty to suit features this flat.
    return label_head(name, examples, 2 * kernel.fit(fitted).transform(vectors))


def character_ngrams(texts: list[str]) -> Features:
    """TF-IDF of 2- to 5-grams. They need no language, and see through creative spelling."""
    hasher = HashingVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), alternate_sign=False, norm=None, dtype=np.float32
    )
    counts = hasher.transform(texts)
    shared = np.flatnonzero(counts.getnnz(axis=0) > 1)
    counts = counts[:, shared if len(shared) else [0]]
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def _regress(features: Features, shares: np.ndarray, held: Features) -> np.ndarray:
    """Fit to vote shares: a post is one weighted row for each label that got a vote."""
    rows, labels = np.nonzero(shares)
    probabilities = np.zeros((held.shape[0], shares.shape[1]))
    if len(set(labels)) < 2:
        probabilities[:, labels[:1]] = 1
        return probabilities
    model = LogisticRegression(C=4, max_iter=200)
    model.fit(features[rows], labels, sample_weight=shares[rows, labels])
    probabilities[:, model.classes_] = model.predict_proba(held)
    return probabilities
