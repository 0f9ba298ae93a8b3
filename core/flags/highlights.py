"""Which words of a post drive its label and its disagreement, as spans of its text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from relook.core.flags.folds import Examples, fold_masks, words_of
from relook.core.flags.ngrams import Ngrams
from relook.core.flags.signal import Span

SPLIT = -1  # in place of a label: towards a split vote
MOST_WORDS = 5
FAINTEST = 0.35  # of the strongest word's pull


@dataclass(frozen=True)
class Explainer:
    source: str
    depth: int  # how far down each queue it is quick enough to go
    pulls: Callable[[int, int], np.ndarray]  # of each of a post's `words` towards a label


def words(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"\S+", text))


def spans(text: str, pulls: np.ndarray) -> list[Span]:
    """The strongest words, in their order in the text."""
    found = words(text)
    # A link, a mention or a stray mark may sway a model, but tells a reader nothing.
    pulls = pulls * [bool(words_of(word[0])) or not word[0].isascii() for word in found]
    pulls /= max(np.abs(pulls).max(initial=0), 1e-9)
    strongest = np.sort(np.argsort(-np.abs(pulls), kind="stable")[:MOST_WORDS])
    return [
        (found[n].start(), found[n].end(), round(float(pulls[n]), 2))
        for n in strongest
        if abs(pulls[n]) >= FAINTEST
    ]


def by_ngrams(examples: Examples, ngrams: Ngrams, weights: np.ndarray) -> Explainer:
    """The head is linear, so a word pulls with its n-grams' weights in the post's fold."""
    held, labels = fold_masks(examples)[1], examples.counts.shape[1]
    by_word = (ngrams.grams @ weights.reshape(len(weights), -1)).reshape(-1, *weights.shape[1:])

    def pulls(row: int, label: int) -> np.ndarray:
        places = [ngrams.places[word[0].lower()] for word in words(examples.texts[row])]
        if label == SPLIT and weights.shape[2] == labels:
            return np.zeros(len(places))
        return by_word[places, :, label][:, held[row]].mean(axis=1)

    return Explainer("character n-grams", 1000, pulls)
