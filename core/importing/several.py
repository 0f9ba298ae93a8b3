"""Telling a cell that lists several labels from a label that has a comma in it."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import pandas as pd

from relook.core.dataset.labels import NUMBER, label_key
from relook.core.importing.cells import as_list, items

COMMA = r",(?![^()]*\))"  # outside brackets
# The comma comes last, as it may be part of the labels that another mark separates.
MARKS = (r"\r?\n", r";", r"\|", r"(?<=\S)#(?=\S)", COMMA)
BRACKETED = r"(?s)\s*(?:[\[({][^:]*[\])}]|set\(\))?\s*"


def as_lists(column: pd.Series) -> pd.Series:
    """As JSON, where every cell is a tuple, a set or a list without quotes."""
    cells = column.unique().tolist() if column.str.match(r"\s*[\[({]").any() else []
    if not any("," in cell for cell in cells) or not all(re.fullmatch(BRACKETED, c) for c in cells):
        return column

    def as_json(cell: str) -> str:
        if not cell.strip() or as_list(cell) is not None:
            return cell
        inner = cell.strip().removeprefix("set")[1:-1]
        found = as_list(f"[{inner}]")
        parts = [part.strip() for part in inner.split(",")] if found is None else found
        return json.dumps(parts, ensure_ascii=False)

    return column.map({cell: as_json(cell) for cell in cells}).astype("str")


def parts_of(
    cells: Sequence[str],
    known: Collection[str],
    separator: str = "",
    freely: bool = False,
    at_commas: bool = True,
) -> dict[str, list[str]]:
    """The labels in each of a question's distinct cells. A `known` label is never taken apart.

    A mark separates labels where their pieces also occur apart, or anywhere if `freely`. For a
    comma that also takes `at_commas`, and that no other mark has made lists.
    """
    whole = set(map(label_key, known))
    lists = {cell: items(cell) for cell in cells if as_list(cell) is not None}
    parts = {
        cell: [cell] if label_key(cell) in whole else items(cell, separator)
        for cell in cells
        if cell not in lists
    }
    has_lists = False
    for mark in MARKS:
        labels = {part for found in parts.values() for part in found}
        cut = {
            label: pieces
            for label in labels
            if label_key(label) not in whole
            and len(pieces := [p for p in re.split(mark, label) if p.strip()]) > 1
        }
        if not cut:
            continue
        alone = whole | set(map(label_key, labels - set(cut)))
        if not freely or (mark == COMMA and (has_lists or not at_commas)):
            cut = _lists_among(cut, alone, is_comma=mark == COMMA)
        elif not _are_lists_of_numbers(cut, alone):
            cut = {label: pieces for label, pieces in cut.items() if not _is_number(label)}
        has_lists |= bool(cut)
        parts = {
            cell: [piece for part in found for piece in cut.get(part, [part])]
            for cell, found in parts.items()
        }
    return lists | parts


def _lists_among(
    cut: dict[str, list[str]], alone: set[str], is_comma: bool
) -> dict[str, list[str]]:
    """A label stands alone somewhere, or comes first in one cell and later in another."""
    numbers = cut if _are_lists_of_numbers(cut, alone) else {}
    keys = {label: [*map(label_key, cut[label])] for label in cut if not _is_number(label)}
    places = defaultdict(set)
    for pieces in keys.values():
        for place, piece in enumerate(pieces):
            places[piece].add(place)
    labels = alone | {piece for piece in places if len(places[piece]) > 1}
    if not is_comma:
        return cut if labels & set(places) else {}
    if not any(labels.issuperset(pieces) for pieces in keys.values()):
        return numbers
    return numbers | {label: cut[label] for label in keys if labels.intersection(keys[label])}


def _are_lists_of_numbers(cut: dict[str, list[str]], alone: set[str]) -> bool:
    """Whether `0,2` is two classes, as opposed to a number with a decimal comma."""
    lists = [[p.strip() for p in one] for one in cut.values() if all(map(_is_number, one))]
    pieces = {piece for one in lists for piece in one}
    if any(len(one) > 2 for one in lists):
        return True
    are_halves = all(one[1] == "5" for one in lists)
    repeats = any(one[0] == one[1] for one in lists)
    return not (are_halves or repeats) and 2 * len(pieces & alone) > len(pieces)


def _is_number(label: str) -> bool:
    return bool(NUMBER.fullmatch(label.strip()))
