"""AugCon's synonym replacement, with a thesaurus drawn from the posts by the sentence encoder.

That needs no download, and works in whatever languages the encoder knows.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from relook.core.semantics.neighbours import nearest_others

# Short words are mostly grammar, and mentions, hashtags and links are names.
WORD = re.compile(r"(?<![\w@#/'’.])[^\W\d_]{4,}(?![\w/'’])")  # noqa: RUF001
VOCABULARY = 10_000
CANDIDATES = 4
LEAST_COSINE = 0.8
REPLACED_SHARE = 0.3

Thesaurus = dict[str, list[str]]


def thesaurus(texts: Sequence[str], embed: Callable[[list[str]], np.ndarray]) -> Thesaurus:
    """Two words are synonyms when they are close and each is among the other's nearest."""
    counts = Counter(word.lower() for text in texts for word in WORD.findall(text))
    words = [word for word, _ in counts.most_common(VOCABULARY)]
    if len(words) < 2:
        return {}
    rows, cosines = nearest_others(embed(words), CANDIDATES)
    mutual = (rows[rows] == np.arange(len(words))[:, None, None]).any(axis=2)
    synonyms: Thesaurus = {}
    for number, place in zip(*np.nonzero(mutual & (cosines >= LEAST_COSINE)), strict=True):
        word, other = words[number], words[rows[number, place]]
        # One word inside another is a plural, or worse a negation: legal, illegal.
        if word not in other and other not in word:
            synonyms.setdefault(word, []).append(other)
    return synonyms


def replace_synonyms(text: str, synonyms: Thesaurus, rng: np.random.Generator) -> str:
    """Replace up to three words in ten."""
    spots = [match for match in WORD.finditer(text) if match[0].lower() in synonyms]
    chosen = rng.permutation(len(spots))[: max(1, round(len(text.split()) * REPLACED_SHARE))]
    for match in (spots[number] for number in sorted(chosen, reverse=True)):
        other = str(rng.choice(synonyms[match[0].lower()]))
        other = other.capitalize() if match[0].istitle() else other
        text = text[: match.start()] + other + text[match.end() :]
    return text
