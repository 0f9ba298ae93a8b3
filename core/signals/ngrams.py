"""Character 2- to 5-grams as features. They need no language, and see through creative spelling."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer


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
        return aslinearoperator(self.words) @ aslinearoperator(self.grams)
