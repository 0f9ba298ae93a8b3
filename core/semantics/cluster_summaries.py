"""What tells clusters apart: their distinctive terms, and how near their posts and rivals lie."""

from collections import Counter
from math import log

import numpy as np
import pandas as pd
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from relook.core.dataset.snapshot import TIE, UNLABELLED
from relook.core.semantics.clusters import Clusters

TERMS = 8
READ = 200  # of a cluster's posts, the most central ones
NOT_WORDS = regex.compile(r"https?://\S+|@\w+|<\w+>|&#?\w+;")
WORD = regex.compile(r"\p{Han}{2}|[\p{L}][\p{L}\p{M}]{2,}(?![\p{L}'\u2019])")


def cluster_summaries(
    clusters: Clusters, labels: np.ndarray, vectors: np.ndarray, texts: list[str]
) -> pd.DataFrame:
    """For each cluster: label, size, terms, and its rival, the nearest one of another label."""
    central, own = clusters.central(READ), labels[clusters.anchors]
    centres = np.array([vectors[rows].mean(axis=0) for rows in central])
    centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    can_rival = (own[:, None] != own) & ~np.isin(own, [TIE, UNLABELLED])
    cosines = np.where(can_rival, centres @ centres.T, -np.inf)
    rivals = np.where(np.isfinite(cosines).any(axis=1), cosines.argmax(axis=1) + 1, 0)
    terms = distinctive_terms([[texts[row] for row in rows] for rows in central])
    columns = {"label": own, "size": np.bincount(clusters.membership), "terms": terms}
    return pd.DataFrame(columns | {"rival": rivals}, pd.RangeIndex(1, len(own) + 1, name="cluster"))


def distances_from_anchors(clusters: Clusters, vectors: np.ndarray) -> np.ndarray:
    """One minus the cosine. Only the anchor itself is at 0."""
    distances = np.empty(len(vectors), dtype=np.float32)
    for rows, anchor in zip(clusters.members, clusters.anchors, strict=True):
        distances[rows] = np.maximum(1 - vectors[rows] @ vectors[anchor], 1e-6)
    distances[clusters.anchors] = 0
    return distances


def distinctive_terms(groups: list[list[str]]) -> list[str]:
    """A word scores by the share of the group's posts that use it, times its log lift."""
    uses = [Counter(word for text in group for word in _words(text)) for group in groups]
    overall, posts, terms = summed(uses), sum(map(len, groups)), []
    for group, own in zip(groups, uses, strict=True):
        scores = {
            word: count * log(1e-3 + (count - 1) / len(group) / (overall[word] / posts))
            for word, count in own.items()
        }
        by_stem: dict[str, str] = {}
        for word in sorted(scores, key=lambda word: (-scores[word], word)):
            if scores[word] > 0:
                by_stem.setdefault(word.removesuffix("s")[:4], word)
        terms.append(", ".join(list(by_stem.values())[:TERMS]))
    return terms


def summed(uses: list[Counter[str]]) -> Counter[str]:
    """In place, since `sum` would copy the total for each part."""
    overall = Counter[str]()
    for own in uses:
        overall.update(own)
    return overall


def _words(text: str) -> set[str]:
    return set(WORD.findall(NOT_WORDS.sub(" ", text.lower()))) - ENGLISH_STOP_WORDS
