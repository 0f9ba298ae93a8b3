"""A head on character 2- to 5-grams, which need no language and see through creative spelling."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

from relook.core.signals.folds import Examples, fold_masks
from relook.core.signals.heads import head
from relook.core.signals.highlights import SPLIT, Explainer, words
from relook.core.signals.ridge import operator
from relook.core.signals.signal import Embed, Signal


class Ngrams:
    """Counts, kept as posts x words times words x n-grams: a quarter of the size multiplied out."""

    def __init__(self, texts: list[str]) -> None:
        counter = CountVectorizer(analyzer=lambda text: text.lower().split() or [""], binary=True)
        words = counter.fit_transform(texts).astype(np.float32)
        self.places: dict[str, int] = counter.vocabulary_
        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), alternate_sign=False, norm=None, dtype="f4"
        )
        grams = hasher.transform(counter.get_feature_names_out())
        shared = np.flatnonzero(grams.T @ words.getnnz(axis=0) > 1)
        self.grams = grams[:, shared if len(shared) else [0]]
        # Each n-gram counts for less in a long post.
        lengths = np.maximum(words @ self.grams.getnnz(axis=1), 1)
        self.scales = np.sqrt(lengths.mean() / lengths, dtype=np.float32)
        self.words = sparse.diags(self.scales) @ words

    @property
    def features(self) -> LinearOperator:
        return operator(self.words) @ operator(self.grams)


def fit(name: str, examples: Examples, vectors: np.ndarray, _: Embed) -> list[Signal | Explainer]:
    ngrams = examples.once(name, lambda: Ngrams(examples.texts))
    fitted = head(name, examples, ngrams.features, 6, counts=True)
    return [*fitted.signals, by_ngrams(examples, ngrams, fitted.fit.weights)]


def by_ngrams(examples: Examples, ngrams: Ngrams, weights: np.ndarray) -> Explainer:
    """The head is linear, so a word pulls with its n-grams' weights in the post's fold."""
    held, values = fold_masks(examples)[1], examples.values
    targets, signs = np.arange(examples.counts.shape[1]), np.ones(examples.counts.shape[1])
    if values is not None:
        # There is only the mean rating. What raises it speaks for a rating above the usual one.
        usual = examples.shares[examples.fitted].mean(axis=0) @ values
        targets, signs = 0 * targets, np.where(values > usual, 1, -1)
    by_word = (ngrams.grams @ weights.reshape(len(weights), -1)).reshape(-1, *weights.shape[1:])

    def pulls(row: int, label: int) -> np.ndarray:
        places = [ngrams.places[word[0].lower()] for word in words(examples.texts[row])]
        if label == SPLIT and weights.shape[2] == targets[-1] + 1:
            return np.zeros(len(places))
        target, sign = (SPLIT, 1) if label == SPLIT else (targets[label], int(signs[label]))
        return sign * ngrams.scales[row] * by_word[places, :, target][:, held[row]].mean(axis=1)

    return Explainer("character n-grams", 1000, pulls)
