"""Suspicious implications: does the written implication fit its post?

No file says which implications are wrong, so a classifier learns to tell the real pairs from
shuffled ones, on features that compare the two texts.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from relook.core.flags.folds import Examples, cross_fit
from relook.core.progress import Progress

ASSUMED_WRONG = 0.1  # turns the classifier's even odds into those of a real dataset
FLAG_FROM = 0.3
MIN_POSTS = 30
SHUFFLES = 3


def flag_implications(
    pairs: pd.DataFrame, post_vectors: np.ndarray, vectors: np.ndarray, seed: int
) -> pd.DataFrame:
    """score, flagged and reason for each row of `pairs`, which has post, text and withheld."""
    examples = Examples(pairs.post.tolist(), np.ones((len(pairs), 1)), pairs.withheld.to_numpy())
    cosine = (post_vectors * vectors).sum(axis=1)
    if len(set(examples.groups[examples.fitted])) < MIN_POSTS:
        reason = [
            f"Its similarity to the post is {value:.2f}. There are too few implications to learn "
            "what a good one looks like."
            for value in cosine
        ]
        columns = {"score": np.clip(1 - cosine, 0, 1), "flagged": cosine < 0.1, "reason": reason}
        return pd.DataFrame(columns, index=pairs.index)

    def expected(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        ridge = Ridge(alpha=3).fit(post_vectors[fitted], vectors[fitted])
        return ridge.predict(post_vectors[held])

    # Centred, because all implications of a dataset resemble each other.
    centre = vectors[examples.fitted].mean(axis=0)
    usual = normalize(np.nan_to_num(cross_fit(examples, expected, vectors.shape[1]) - centre))
    centred = normalize(vectors - centre)
    hasher = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, norm=None, binary=True
    )
    words = TfidfTransformer().fit_transform(hasher.transform([*pairs.post, *pairs.text]))
    post_words, own_words = words[: len(pairs)], words[len(pairs) :]

    def compare(order: np.ndarray) -> np.ndarray:
        """Each post against the implication that `order` gives it."""
        overlap = np.asarray(post_words.multiply(own_words[order]).sum(axis=1)).ravel()
        meaning = (post_vectors * vectors[order]).sum(axis=1)
        return np.column_stack([meaning, (usual * centred[order]).sum(axis=1), np.sqrt(overlap)])

    rng = np.random.default_rng(seed)
    real = compare(np.arange(len(pairs)))
    shuffled = [compare(rng.permutation(len(pairs))) for _ in range(SHUFFLES)]

    def judge(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        features = np.vstack([real[fitted], *(pairing[fitted] for pairing in shuffled)])
        is_shuffled = np.arange(len(features)) >= len(fitted)
        model = LogisticRegression(C=10, class_weight="balanced").fit(features, is_shuffled)
        return model.decision_function(real[held])[:, None]

    scores = expit(np.nan_to_num(cross_fit(examples, judge, 1)[:, 0]) + logit(ASSUMED_WRONG))
    ranks = pd.DataFrame(real[:, :2]).rank(pct=True).to_numpy()
    reason = [_reason(*rank, overlap) for rank, overlap in zip(ranks, real[:, 2], strict=True)]
    columns = {"score": scores, "flagged": scores >= FLAG_FROM, "reason": reason}
    return pd.DataFrame(columns, index=pairs.index)


def _reason(meaning: float, usual: float, overlap: float) -> str:
    def share(rank: float) -> str:
        return f"{min(1 - rank, 0.99):.0%}"

    return (
        f"It is further from its post in meaning than {share(meaning)} of implications are, and "
        f"less like what similar posts imply than {share(usual)}."
        + (" It shares no word with the post." if overlap == 0 else "")
    )
