"""Keeping from a reviewer's screen what they have asked not to see."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from relook.core.dataset.search_text import starts_a_word
from relook.dashboard import session

HIDDEN = "(hidden)"


def masked(text: str) -> str:
    return masker()(text)


def masker() -> Callable[[str], str]:
    """For many texts. Each stays as long as it was, so that highlights stay in place."""
    pattern = mask_pattern(session.preferences().masked_words)
    return partial(pattern.sub, lambda match: "•" * len(match[0])) if pattern else str


def table(rows: pd.DataFrame, columns: list[str], key: str) -> pd.DataFrame:
    """A table cannot be blurred, so its text is left out until a switch above it asks for it."""
    hide = session.preferences().blur and not st.toggle("Show the text", key=f"unblur-{key}")
    texts = rows.filter(columns).astype("str").fillna("")
    return rows.assign(**texts.map(lambda text: HIDDEN if hide and text else masked(text)))


@lru_cache(maxsize=64)
def mask_pattern(words: str) -> re.Pattern[str] | None:
    """Each word whole or with a plural ending, even inside a hashtag's or a name's underscores."""
    wanted = {word.strip() for word in re.split(r"[,\n،、]", words) if word.strip("* \t\r")}
    patterns = [
        ("(?<![a-z0-9])" if starts_a_word(word) else "")
        + r"\w{0,30}".join(map(re.escape, re.split(r"\*+", word)))
        + ("(?:e?s)?(?![a-z0-9])" if starts_a_word(word[-1]) else "")
        for word in sorted(wanted, key=len, reverse=True)
    ]
    return re.compile("|".join(patterns), re.IGNORECASE) if patterns else None
