"""Topics: groups of posts with one subject, whatever their labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import log

import numpy as np
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from relook.core.semantics.cluster_summaries import NOT_WORDS, summed
from relook.core.semantics.clusters import Clusters, cluster_within_labels

MOST_TOPICS, MOST_FITTED = 40, 30_000
CANDIDATES = 12  # phrases for each topic's name
RAREST = 0.015  # of a topic's posts, that use such a phrase
LONGEST = 3  # words in a phrase
LONGEST_NAME = 34  # characters
CLAUSE = regex.compile(r"[\p{L}\p{M}'\u2019 \-]+")
WORD = regex.compile(r"\p{Han}{2}|\p{L}[\p{L}\p{M}'\u2019\-]*")
# Words that cannot open or close a phrase.
FILLERS = ENGLISH_STOP_WORDS | {
    "just",
    "like",
    "does",
    "did",
    "really",
    "got",
    "dont",
    "amp",
    "lol",
}


def find_topics(
    vectors: np.ndarray, firsts: np.ndarray, seed: int, earlier: np.ndarray
) -> Clusters:
    """Copies shape a topic only once, through the post that `firsts` names."""
    fitted = np.zeros(len(vectors), dtype=bool)
    fitted[firsts[:: len(firsts) // MOST_FITTED + 1]] = True
    most = min(MOST_TOPICS, max(1, round((len(firsts) / 6) ** 0.5)))
    return cluster_within_labels(vectors, np.zeros(len(vectors)), most, seed, fitted, 10, earlier)


def phrases(groups: list[list[str]]) -> list[dict[str, float]]:
    """For each group of texts, the phrases that set it apart, with how much they do."""
    uses = [Counter(one for text in set(group) for one in set(_phrases(text))) for group in groups]
    overall, posts = summed(uses), sum(map(len, groups))

    def best(own: Counter[str], size: int) -> dict[str, float]:
        scores = {
            phrase: n * log(n / size / (overall[phrase] / posts) + 0.1) * (1 + phrase.count(" "))
            for phrase, n in own.items()
            if n >= max(2, RAREST * size) or size < 5
        }
        top = sorted(scores, key=lambda phrase: (-scores[phrase], phrase))[:CANDIDATES]
        return {phrase: scores[phrase] for phrase in top if scores[phrase] > 0}

    return [best(own, len(group)) for own, group in zip(uses, groups, strict=True)]


def titles(
    candidates: list[dict[str, float]],
    centres: np.ndarray,
    taken: Iterable[str],
    embed: Callable[[list[str]], np.ndarray],
) -> list[str]:
    """Of each topic's phrases, two that are frequent there and mean what its posts do.

    Two topics get the same words only where one has no others.
    """
    used = [_stems(one) for one in taken]
    every = [phrase for own in candidates for phrase in own]
    vectors = dict(zip(every, embed(every), strict=True)) if every else {}

    def title(own: dict[str, float], centre: np.ndarray) -> str:
        fits = {one: score**0.5 * max(vectors[one] @ centre, 0.01) for one, score in own.items()}
        first, *rest = sorted(fits, key=lambda one: -fits[one]) or [""]
        both = (f"{first}, {one}" for one in rest if _stems(one).isdisjoint(_stems(first)))
        fresh = (one for one in both if len(one) <= LONGEST_NAME and _stems(one) not in used)
        used.append(_stems(chosen := next(fresh, first)))
        return chosen

    return [title(own, centre) for own, centre in zip(candidates, centres, strict=True)]


def _phrases(text: str) -> Iterator[str]:
    for clause in CLAUSE.findall(NOT_WORDS.sub(".", text.lower())):
        words = WORD.findall(clause)
        edges = [n for n, word in enumerate(words) if _carries_meaning(word)]
        for place, first in enumerate(edges):
            lasts = (last for last in edges[place : place + LONGEST] if last < first + LONGEST)
            yield from (" ".join(words[first : last + 1]) for last in lasts)


@lru_cache(maxsize=100_000)
def _carries_meaning(word: str) -> bool:
    is_long = len(word) > 2 or (len(word) == 2 and word >= "\u3400")
    return is_long and word not in FILLERS and not regex.search(r"['\u2019]", word)


def _stems(phrase: str) -> set[str]:
    return {word.removesuffix("s")[:4] for word in WORD.findall(phrase)}
