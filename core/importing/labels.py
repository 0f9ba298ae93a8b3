"""One name for each label, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal

import pandas as pd

NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)")
NO_LABEL = {"", "null", "nan", "n/a", "#n/a", "<na>"}


def label_key(label: str) -> str:
    """The same for `Hate ` and `hate`, and for `1`, `1.0` and `1,0`."""
    key = " ".join(unicodedata.normalize("NFKC", label).split()).casefold().replace("\u2212", "-")
    if NUMBER.fullmatch(key):
        return format(Decimal(key.replace(",", ".")).normalize() + 0, "f")
    return key


def tidy_labels(raw: pd.Series, mapping: Mapping[str, str], known: Iterable[str]) -> dict[str, str]:
    """The label that each raw value stands for, or an empty string where it is no vote.

    A label keeps the spelling that the dataset has for it, or else its most common one.
    """
    renames = {label_key(old): new for old, new in mapping.items()}
    spellings = {label_key(label): label for label in known}
    tidy = {}
    for value in raw.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        key = label_key(value)
        label = renames.get(key, "" if key in NO_LABEL else value)
        key = label_key(label)
        spelling = key if NUMBER.fullmatch(key) else " ".join(label.split())
        tidy[value] = spellings.setdefault(key, spelling)
    return tidy
