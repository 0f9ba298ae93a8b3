"""Character 2- to 5-grams as features. They need no language, and see through creative spelling."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, norm
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

BLOCK = 10_000


class Ngrams:
    """TF-IDF, kept as posts x words times words x n-grams: a quarter of the size multiplied out."""

    def __init__(self, texts: list[str]) -> None:
        counter = CountVectorizer(analyzer=lambda text: text.lower().split() or [""], binary=True)
        words = counter.fit_transform(texts).astype(np.float32)
        self.places: dict[str, int] = counter.vocabulary_
        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), alternate_sign=False, norm=None, dtype="f4"
        )
        grams = hasher.transform(counter.get_feature_names_out())
        uses = grams.T @ words.getnnz(axis=0)
        shared = np.flatnonzero(uses > 1) if (uses > 1).any() else np.arange(1)
        rarity = 1 + np.log((1 + len(texts)) / (1 + np.minimum(uses[shared], len(texts))))
        self.grams = grams[:, shared] @ sparse.diags(rarity.astype(np.float32))
        blocks = (words[start : start + BLOCK] for start in range(0, len(texts), BLOCK))
        lengths = np.concatenate([norm(block @ self.grams, axis=1) for block in blocks])
        self.words = sparse.diags(1 / np.maximum(lengths, 1)) @ words

    @property
    def features(self) -> LinearOperator:
        return aslinearoperator(self.words) @ aslinearoperator(self.grams)
