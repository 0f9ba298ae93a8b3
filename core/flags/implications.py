"""Suspicious implications: does the written implication fit its post?

No file says which implications are wrong, so a classifier learns to tell the real pairs from
shuffled ones, on features that compare an implication with a post.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from relook.core.flags.folds import Examples, cross_fit
from relook.core.progress import Progress

ASSUMED_WRONG = 0.1  # turns the classifier's even odds into those of a real dataset
FLAG_FROM = 0.4
MIN_POSTS = 30
SHUFFLES = 3


def statements(implications: pd.DataFrame) -> list[str]:
    """What to embed. A fragment such as "are lazy" only makes sense after its target."""
    return [
        text if target.casefold() in text.casefold() else f"{target}: {text}"
        for text, target in zip(implications.text, implications.target, strict=True)
    ]


def flag_implications(
    pairs: pd.DataFrame, post_vectors: np.ndarray, vectors: np.ndarray, seed: int
) -> pd.DataFrame:
    """score, flagged and reason for each row of `pairs`, which has post, text and withheld."""
    examples = Examples(pairs.post.tolist(), np.ones((len(pairs), 1)), pairs.withheld.to_numpy())
    if len(set(examples.groups[examples.fitted])) < MIN_POSTS:
        return _by_similarity((post_vectors * vectors).sum(axis=1)).set_axis(pairs.index)

    comparison, rng = (
        _Comparison(pairs, examples, post_vectors, vectors),
        np.random.default_rng(seed),
    )
    real = comparison.features(np.arange(len(pairs)))
    shuffled = [comparison.features(rng.permutation(len(pairs))) for _ in range(SHUFFLES)]

    def judge(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        features = pd.concat([pairing.iloc[fitted] for pairing in (real, *shuffled)])
        is_shuffled = np.arange(len(features)) >= len(fitted)
        model = LogisticRegression(C=10, class_weight="balanced").fit(features, is_shuffled)
        return model.decision_function(real.iloc[held])[:, None]

    scores = expit(np.nan_to_num(cross_fit(examples, judge, 1)[:, 0]) + logit(ASSUMED_WRONG))
    columns = {"score": scores, "flagged": scores >= FLAG_FROM, "reason": _reasons(real)}
    return pd.DataFrame(columns, index=pairs.index)


class _Comparison:
    def __init__(
        self, pairs: pd.DataFrame, examples: Examples, posts: np.ndarray, vectors: np.ndarray
    ) -> None:
        self.posts, self.vectors = posts, vectors
        # Centred, because all implications of a dataset resemble each other.
        offsets = vectors - vectors[examples.fitted].mean(axis=0)
        self.centred = normalize(offsets)

        def predict(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
            return Ridge(alpha=3).fit(posts[fitted], offsets[fitted]).predict(posts[held])

        self.usual = normalize(np.nan_to_num(cross_fit(examples, predict, vectors.shape[1])))

        by_post = pd.DataFrame(self.centred).groupby(examples.groups)
        self.has_others = by_post[0].transform("size").to_numpy() > 1
        self.others = normalize(by_post.transform("sum").to_numpy() - self.centred)
        self.others *= self.has_others[:, None]

        hasher = HashingVectorizer(
            analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, binary=True
        )
        words: Any = TfidfTransformer().fit_transform(hasher.transform([*pairs.post, *pairs.text]))
        self.post_words, self.words = words[: len(pairs)], words[len(pairs) :]

    def features(self, order: np.ndarray) -> pd.DataFrame:
        """Each post against the implication that `order` gives it."""
        overlap = np.asarray(self.post_words.multiply(self.words[order]).sum(axis=1)).ravel()
        return pd.DataFrame(
            {
                "meaning": (self.posts * self.vectors[order]).sum(axis=1),
                "usual": (self.usual * self.centred[order]).sum(axis=1),
                "others": (self.others * self.centred[order]).sum(axis=1),
                "has_others": self.has_others,
                "wording": np.sqrt(overlap),
            }
        )


def _reasons(features: pd.DataFrame) -> list[str]:
    closer = (1 - features.rank(pct=True)).clip(upper=0.99)
    unlike_others = features.has_others & (features.others < 0.1)
    return [
        f"{meaning:.0%} of implications are closer in meaning to their post, and {usual:.0%} are "
        "more like what similar posts imply."
        + (" It is unlike the post's other implications." if unlike else "")
        for meaning, usual, unlike in zip(closer.meaning, closer.usual, unlike_others, strict=True)
    ]


def _by_similarity(cosines: np.ndarray) -> pd.DataFrame:
    reasons = [
        f"Its similarity to the post is {cosine:.2f}, where 1 is the same meaning. There are too "
        "few implications to learn what a good one looks like."
        for cosine in cosines
    ]
    columns = {"score": np.clip(1 - cosines, 0, 1), "flagged": cosines < 0.1, "reason": reasons}
    return pd.DataFrame(columns)
