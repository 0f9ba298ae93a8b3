"""A head on sentence embeddings.

One sentence can decide a long post's label, and the whole post's embedding drowns it. So the head
also reads each passage, and every label gets the chance of the passage that supports it best.
"""

import textwrap

import numpy as np
import regex

from relook.core.signals.folds import Examples, fold_masks
from relook.core.signals.heads import Head, Nystrom, head
from relook.core.signals.signal import About, Embed, Signal

LONG_POST = 600  # characters
SHORTEST, LONGEST = 40, 200  # characters in a passage
POSTS_AT_ONCE = 500
SENTENCE_END = regex.compile(r"(?<=\p{Sentence_Terminal})(?![\p{ASCII}--\s])|\n", regex.V1)


def fit(name: str, examples: Examples, vectors: np.ndarray, embed: Embed) -> list[Signal]:
    nystrom = examples.once(name, lambda: Nystrom(examples, vectors))
    fitted = head(name, examples, nystrom.features, 3)
    return fitted.signals + by_passage(examples, fitted, nystrom, embed)


def passages_of(text: str) -> list[str]:
    """Its sentences, with short ones joined to the next and long ones broken."""
    passages = [""]
    for sentence in SENTENCE_END.split(text):
        for line in textwrap.wrap(sentence, LONGEST):
            if len(passages[-1]) >= SHORTEST:
                passages.append("")
            passages[-1] = f"{passages[-1]} {line}".strip()
    return passages


def by_passage(examples: Examples, head: Head, features: Nystrom, embed: Embed) -> list[Signal]:
    """Out of fold, like the head's own signal, which it repeats for short posts."""
    whole, held = head.signals[0], fold_masks(examples)[1]
    long = np.flatnonzero(whole.known & [len(text) > LONG_POST for text in examples.texts])
    outputs = whole.outputs.copy()
    for start in range(0, len(long), POSTS_AT_ONCE):
        rows = long[start : start + POSTS_AT_ONCE]
        cut = [passages_of(examples.texts[row]) for row in rows]
        sizes = np.array([len(own) for own in cut])
        vectors = embed([passage for own in cut for passage in own])
        shares = head.shares(features.of(vectors), held[rows.repeat(sizes)])
        best = np.maximum.reduceat(shares, sizes.cumsum() - sizes)
        outputs[rows] = best / best.sum(axis=1, keepdims=True)
    return [Signal(f"{whole.name} by passage", About.LABEL, outputs)] if len(long) else []
