"""Keeping from a reviewer's screen what they have asked not to see."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.dataset.search_text import starts_a_word
from relook.dashboard import session

HIDDEN = "(hidden)"
ONE_WORD = re.compile(r"[!-~]{0,30}")


def masked(text: str) -> str:
    return masker()(text)


def masker() -> Callable[[str], str]:
    """For many texts. Each stays as long as it was, so that highlights stay in place."""
    pattern = mask_pattern(session.preferences().masked_words)
    return partial(pattern.sub, lambda match: "•" * len(match[0])) if pattern else str


def masked_page(html: str) -> str:
    """The text between its tags."""
    mask = masker()
    return re.sub(
        r"(?s)(<style>.*?</style>|<[^>]*>|&#?\w+;)|[^<&]+", lambda m: m[1] or mask(m[0]), html
    )


def options(titles: Mapping[Any, str]) -> dict[Any, str]:
    """Masked titles for a list. Equal ones are numbered, as Streamlit tells options by them."""
    mask, met = masker(), Counter[str]()

    def distinct(title: str) -> str:
        met[title] += 1
        return f"{title} ({met[title]})" if met[title] > 1 else title

    return {value: distinct(mask(str(title))) for value, title in titles.items()}


def editable(title: str, text: str, **look: Any) -> str:
    """A field that holds the user's text. Unless it is edited, the text comes back unmasked."""
    typed = st.text_input(title, masked(text), **look)
    return text if typed == masked(text) else typed


def has_words(text: str) -> bool:
    return any(character.isalpha() or not character.isascii() for character in text)


def hides_text(key: str) -> bool:
    """For what cannot be blurred, and is left out until this switch asks for it."""
    return session.preferences().blur and not st.toggle("Show the text", key=f"unblur-{key}")


def hides_names(names: Iterable[str], key: str) -> bool:
    """For a file's column names and labels, which are posts if the file is read the wrong way."""
    if not session.preferences().blur or all(map(ONE_WORD.fullmatch, names)):
        return False
    st.caption("Some of the file's column names or labels may be posts, and cannot be blurred.")
    return not st.toggle("Show the names and go on", key=f"unblur-{key}")


def table(rows: pd.DataFrame, key: str = "", readable: Collection[str] = (), **look: Any) -> None:
    """Any table. Given a `key`, blurring hides the words in all but the `readable` columns."""
    hide, mask = bool(key) and hides_text(key), masker()
    rows, columns = rows.copy(), look.pop("column_config", {})
    for name, column in rows.select_dtypes(["object", "str", "category"]).items():
        texts = column.map(_as_text).astype("str").fillna("")
        if hide and name not in readable:
            texts = texts.map(lambda text: HIDDEN if has_words(text) else text)
        rows[name] = texts.map(mask)
    titles = {name: mask(str(name)) for name in rows}
    # style.css stretches this frame to the window's foot.
    fills = look.get("height") == "stretch"
    frame = st.container(key=f"fill-{key}", height=300, border=False) if fills else st.container()
    look |= {"key": f"table-{key}-{hide}"} if key else {}  # so that its columns' widths follow
    frame.dataframe(rows, column_config=titles | columns, hide_index=True, placeholder="", **look)


@lru_cache(maxsize=64)
def mask_pattern(words: str) -> re.Pattern[str] | None:
    """Each word whole or with a plural ending, even inside a hashtag's or a name's underscores."""
    entries = re.findall(r'["“”]([^"“”]+)["“”]|([^\s,;،、，"“”]+)', words)  # noqa: RUF001
    wanted = {" ".join("".join(entry).split()) for entry in entries if "".join(entry).strip("* ")}
    patterns = [
        ("(?<![a-z0-9])" if starts_a_word(word) else "")
        + r"\w{0,30}".join(map(re.escape, re.split(r"\*+", word))).replace(r"\ ", r"\s+")
        + ("(?:e?s)?(?![a-z0-9])" if starts_a_word(word[-1]) else "")
        for word in sorted(filter(None, wanted), key=len, reverse=True)
    ]
    return re.compile("|".join(patterns), re.IGNORECASE) if patterns else None


def _as_text(cell: object) -> object:
    return "; ".join(map(str, cell)) if isinstance(cell, list) else cell
