"""Which words of a post drive its label and its disagreement, as spans of its text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from relook.core.dataset.words import words_of
from relook.core.signals.signal import Span

SPLIT = -1  # in place of a label: towards a split vote
MOST_WORDS = 5
FAINTEST = 0.35  # of the strongest word's pull
# In shares of the votes. A word like "was" pulls a little in every dataset, and seldom matters.
LEAST_PULL, LEAST_PULL_OF_STOP_WORD = 0.04, 0.15
CONTRACTIONS = {"s", "t", "d", "m", "ll", "re", "ve", "don", "didn", "doesn", "isn"}
STOP_WORDS = ENGLISH_STOP_WORDS | CONTRACTIONS | {"did", "does", "just"}
EMOJI = regex.compile(r"\p{Extended_Pictographic}")
PLACEHOLDER = re.compile(r"[\[<{]+@?\w+[\]>}]+|\b(?:URL|USER|HTTPURL|LINK)\b")


@dataclass(frozen=True)
class Explainer:
    source: str
    depth: int  # how far down each queue it is quick enough to go
    pulls: Callable[[int, int], np.ndarray]  # of a post's `words`, on a label's share of the votes


def words(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\S+", text))


def spans(text: str, pulls: np.ndarray) -> list[Span]:
    """The strongest words, in their order in the text."""
    matches = words(text)
    pulls = pulls[: len(matches)]  # any further ones are its context's
    pulls = pulls * [
        abs(pull) >= LEAST_PULL and abs(pull) >= _least_pull(word[0])
        for word, pull in zip(matches, pulls, strict=True)
    ]
    pulls /= max(np.abs(pulls).max(initial=0), 1e-9)
    strongest = np.sort(np.argsort(-np.abs(pulls), kind="stable")[:MOST_WORDS])
    return [
        (matches[n].start(), matches[n].end(), round(float(pulls[n]), 2))
        for n in strongest
        if abs(pulls[n]) >= FAINTEST
    ]


def _least_pull(word: str) -> float:
    if parts := words_of(PLACEHOLDER.sub("", word)):
        return LEAST_PULL_OF_STOP_WORD if STOP_WORDS.issuperset(parts) else LEAST_PULL
    # A link, a mention or a stray mark may sway a model, but tells a reader nothing.
    return LEAST_PULL if EMOJI.search(word) else np.inf
