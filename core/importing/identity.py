"""Which rows are the same post."""

import hashlib
import re
import unicodedata

import ftfy
import pandas as pd

from relook.core.dataset.corpus import found_in

PREFIX_CHARACTERS = 30


def content_keys(rows: pd.DataFrame) -> pd.Series:
    """The row's id, or else a hash of its text and context, whatever their spacing."""
    anonymous = rows[rows.id == ""]
    position, distinct = pd.factorize(anonymous.text + "\0" + anonymous.context)
    hashes = pd.array([_hash(text) for text in distinct.tolist()], dtype="str")
    return rows.id.mask(rows.id == "", pd.Series(hashes[position], anonymous.index))


def post_keys(
    rows: pd.DataFrame, content: pd.Series, labels: pd.Series, per_file: bool
) -> pd.Series:
    """Without an id, vote rows with the same content are one post, and other rows stay apart.

    Where files hold the same posts, the nth copy of a text in each of them is the same post.
    """
    copies = rows.assign(content=content, label=labels)[(rows.id == "") & ~rows.is_part]
    # Numbered in order of label, so that the order of the rows does not matter.
    copies = copies if per_file else copies.sort_values("label", kind="stable")
    nth = copies.groupby(["content", "split", *(["file"] if per_file else [])]).cumcount()
    keys = copies.content + ("-" + (nth + 1).astype("str")).where(nth > 0, "")
    keys = (copies.split + "/").where(copies.split != "", "") + keys
    return keys.reindex(content.index).fillna(content)


def follow_splits(rows: pd.DataFrame, content: pd.Series, known: pd.Index) -> pd.Series:
    """A key without an id holds its post's first split, so a corrected split gives another key.

    A few known texts in another split are leaks. Where most of the file's are known, they are
    the same posts, and get their keys back.
    """
    own = rows.assign(content=content)[(rows.id == "") & ~rows.is_part]
    if not len(known) or (strays := own[~found_in(own.key, known)]).empty:
        return rows.key
    free = pd.Series(known[~found_in(known, rows.key)], name="old").to_frame()
    free["content"] = free.old.str.extract(r"(?:^|/)(p[0-9a-f]{16})(?:-\d+)?$", expand=False)
    new, old = (
        some.assign(nth=some.groupby("content").cumcount())
        for some in (strays.drop_duplicates("key"), free.dropna())
    )
    moved = new.merge(old, on=["content", "nth"]).set_index("key").old
    if 2 * (len(new) - len(moved)) >= own.key.nunique():
        return rows.key
    return rows.key.map(moved).fillna(rows.key).astype("str")


def is_same_text(first: str, second: str) -> bool:
    """Whether they differ only in spacing, encoding damage or a small prefix."""
    mended = (ftfy.fix_text(t, normalization="NFKC", uncurl_quotes=False) for t in (first, second))
    pair = ["".join(text.split()) for text in mended]
    if len({len(re.findall("[?\ufffd]", text)) for text in pair}) > 1:
        # Saving in a narrow encoding turns what it cannot hold into question marks.
        plain = [re.sub(r"[^!->@-~]", "", text) for text in pair]
        if all(len(rest) > len(text) / 2 for rest, text in zip(plain, pair, strict=True)):
            pair = plain
    short, long = sorted(map(ftfy.fixes.uncurl_quotes, pair), key=len)
    return long.endswith(short) and len(long) - len(short) <= min(PREFIX_CHARACTERS, len(short))


def _hash(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", text).split())
    # The letter keeps a spreadsheet from taking the id for a number.
    return "p" + hashlib.blake2b(words.encode(), digest_size=8).hexdigest()
