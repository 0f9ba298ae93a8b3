"""Matching words whatever their case and accents."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Latin accents, Hebrew points, Arabic vowel signs and the tatweel.
MARKS = r"[\x{300}-\x{36f}\x{591}-\x{5c7}\x{610}-\x{61a}\x{640}\x{64b}-\x{65f}\x{670}]"


def folded(texts: pd.Series) -> pd.Series:
    plain = texts.astype("str")
    if (odd := ~plain.str.isascii()).any():
        bare = pc.replace_substring_regex(
            pc.utf8_normalize(pa.array(plain[odd]), "NFKD"), MARKS, ""
        )
        bare = pc.replace_substring(bare, "\N{RIGHT SINGLE QUOTATION MARK}", "'")
        plain[odd] = bare.to_pandas().array
    return plain.str.lower()


def starts_a_word(term: str) -> str:
    """A pattern's opening. Arabic joins its articles to a word, and Chinese has no spaces."""
    return r"\b" if term[:1].isascii() and term[:1].isalnum() else ""
