"""Whether a dataset is English, which decides the default encoders."""

import py3langid

from relook.core.flags.folds import DECORATION

SAMPLE = 500
TELLING_LENGTH = 30  # a shorter post passes for many languages
ENOUGH_POSTS = 20
ENGLISH_SHARE = 0.8


def is_english(texts: list[str]) -> bool:
    sample = [DECORATION.sub("", text.lower())[:300] for text in texts[:: len(texts) // SAMPLE + 1]]
    telling = [text for text in sample if len(text) >= TELLING_LENGTH]
    if len(telling) < ENOUGH_POSTS:
        telling = [" ".join(sample)]
    english = sum(py3langid.classify(text)[0] == "en" for text in telling)
    return english >= ENGLISH_SHARE * len(telling)
