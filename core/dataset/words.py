"""The words of a post, by which its copies are known."""

import hashlib
import re
import unicodedata

import regex

DECORATION = re.compile(r"^\W*rt\b|https?://\S+|@\w+|<(?:user|url)>|&#?\w+;")
# In a script without spaces, each character counts as a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
WORD = regex.compile(UNSPACED + r"|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")


def words_of(text: str) -> list[str]:
    """Without case, punctuation, links, mentions and retweet marks."""
    return WORD.findall(DECORATION.sub("", unicodedata.normalize("NFKC", text).casefold()))


def duplicate_group(text: str) -> int:
    words = "".join(words_of(text) or text.casefold().split())
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=7).digest())
