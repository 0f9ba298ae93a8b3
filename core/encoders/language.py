"""How much of a dataset is English, which decides the default encoders."""

import heapq
import threading
import zlib

import py3langid

from relook.core.dataset.words import DECORATION

SAMPLE = 500
TELLING_BYTES = 60  # a shorter text passes for many languages
ENGLISH_FROM = 0.8
DETECTOR = threading.Lock()  # so that two threads do not both load it


def english_share(texts: list[str]) -> float:
    """Of a sample of distinct posts, drawn by their hashes so that no order of rows can skew it."""
    sample = heapq.nsmallest(SAMPLE, set(texts), key=lambda text: (zlib.crc32(text.encode()), text))
    bare = (DECORATION.sub("", text.lower())[:300] for text in sample)
    worded = [text for text in bare if any(map(str.isalpha, text))]
    # Short posts are judged a few at a time. Sorting keeps each script's together.
    groups: list[list[str]] = []
    for text in sorted(worded, key=lambda text: (_tells(text), text.isascii())):
        if groups and not _tells(" ".join(groups[-1])):
            groups[-1].append(text)
        else:
            groups.append([text])
    english = sum(len(own) for own in groups if language_of(" ".join(own)) == "en")
    return english / len(worded) if worded else 1


def language_of(text: str) -> str:
    with DETECTOR:
        return py3langid.classify(text)[0]


def _tells(text: str) -> bool:
    return len(text.encode()) >= TELLING_BYTES
