"""One name for each label, however it was typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal

import pandas as pd

from relook.core.errors import Cure, RelookError

ABSENT = {"null", "nan", "n/a", "#n/a", "<na>", "#value!", "#ref!", "#div/0!", "#name?", "#null!"}
NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?")
RANGE = re.compile(r"(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?")


def label_key(label: str) -> str:
    """The same for `Hate `, `hate.` and `hate`, and for `1`, `1.0` and `1,0`."""
    key = " ".join(unicodedata.normalize("NFKC", label).split()).casefold().replace("\u2212", "-")
    if NUMBER.fullmatch(key) and len(key) < 25:
        return format(Decimal(key.replace(",", ".")).normalize() + 0, "f")
    return key.removesuffix(".") or key


def parse_rules(rules: Iterable[str]) -> dict[str, str]:
    mapping = {}
    for rule in rules:
        old, equals, new = rule.rpartition("=")
        if not equals:
            raise RelookError(
                f"{rule!r} is no rule.", Cure("Write FROM=TO, as", "map", "1=offensive")
            )
        mapping[old] = new.strip()
    return mapping


def parse_scale(labels: str) -> list[str]:
    return [label.strip() for label in labels.split(",")] if labels.strip() else []


def rules_for(
    mapping: Mapping[str, str], names: Iterable[str], aimed_only: bool = False
) -> dict[str, str]:
    """The rules for a question with these names. Those written QUESTION:FROM come first."""
    starts = [f"{name}:".casefold() for name in names if name]
    aimed = {
        rule[len(start) :]: result
        for rule, result in mapping.items()
        for start in starts
        if rule.casefold().startswith(start)
    }
    return aimed | {rule: new for rule, new in mapping.items() if not (aimed_only or rule in aimed)}


def mapped(label: str, mapping: Mapping[str, str]) -> str | None:
    """What the first rule that fits makes of a label. A rule is a value or a range, LOW..HIGH."""
    key = label_key(label)
    for rule, result in mapping.items():
        if label_key(rule) == key:
            return result
        if (span := RANGE.fullmatch(rule.strip())) and NUMBER.fullmatch(key):
            low, high = float(span[1] or "-inf"), float(span[2] or "inf")
            if low <= float(key.replace(",", ".")) <= high:
                return result
    return None


def renamed(label: str, own: Mapping[str, str], layouts: Mapping[str, str]) -> str:
    """The user's rules outrank the layout's, and also apply to its results. Empty is no vote."""
    if (result := mapped(label, own)) is not None:
        return result
    if (result := mapped(label, layouts)) is not None:
        return result if (again := mapped(result, own)) is None else again
    return "" if label_key(label) in ABSENT or label.strip() in ("NA", "-") else label


def one_spelling(names: pd.Series, known: Iterable[str], numbers: bool = True) -> pd.Series:
    """Each name as the dataset spells it, or else as it is most often spelled here."""

    def key_of(name: str) -> str:
        return label_key(name) if numbers else "x" + re.sub(r"[\s_]+", "", name).casefold()

    spellings = {key_of(name): name for name in known}
    tidy = {}
    for name in names.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        key = key_of(name)
        spelling = key if NUMBER.fullmatch(key) else " ".join(name.split())
        tidy[name] = spellings.setdefault(key, unicodedata.normalize("NFC", spelling))
    return names.map(tidy).astype("str")
