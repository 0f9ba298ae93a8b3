"""Which row names a table's columns."""

import re
from collections.abc import Collection, Iterable
from itertools import islice, zip_longest
from statistics import median

from relook.core.dataset.labels import NUMBER
from relook.core.importing.cells import key
from relook.core.importing.columns import header_keys

Rows = dict[int, list[str]]  # by the line on which each starts
USUAL = header_keys()
WITHIN = 30  # rows from the top
COMPARED = 200  # rows, by which to tell what a column holds
SENTENCE = 5  # words
COUNTING = "".join(f" {number}" for number in range(100))
QUALTRICS = re.compile(r'\s*(Response ID|\{"ImportId":.*)\s*')


def likely_header(rows: Rows, wanted: Collection[str]) -> int:
    """The row with most known names, or else the first wide one."""
    top = dict(islice(rows.items(), WITHIN))
    filled = {number: sum(bool(cell.strip()) for cell in row) for number, row in top.items()}
    fullest = max(filled, key=filled.__getitem__)
    known = {n: len({key(cell) for cell in row} & set(wanted)) for n, row in top.items()}
    # A title can be as wide as the header, but below it a known name may be a row's value.
    possible = [n for n in top if n <= fullest or (known[n] and not _has_values(rows, n))]
    best = max(possible, key=lambda n: (known[n], filled[n] > filled[fullest] / 2))
    # The next row may have as many known names, and stand out from those below it as well.
    for n in set(_below(top, best, 1)).difference(further_headers(rows, best)):
        is_rival = known[n] == known[best] and top[n] != top[best] and not _has_values(rows, n)
        if is_rival and any(_heads_texts(*pair) for pair in _columns(rows, n)):
            return n
    return best


def further_headers(rows: Rows, header: int) -> list[int]:
    """Qualtrics puts its questions' wording and their ids in the two rows below the names."""
    if "responseid" not in map(key, rows[header]):
        return []
    return [n for n in _below(rows, header, 2) if any(map(QUALTRICS.fullmatch, rows[n]))]


def is_data(rows: Rows, number: int, wanted: Collection[str]) -> bool:
    """Whether a row holds what those below it hold, and so is no header."""
    columns = _columns(rows, number)
    labels = [cell for cell, column in columns if _is_label_in(cell, column)]
    named = [(c, column) for c, column in columns if key(c) in wanted and c not in labels]
    # The user may have named columns by the first row's values, so those names prove less.
    if any(key(c) in USUAL or _heads_texts(c, col) for c, col in named):
        return False
    if not _are_numbers(labels):
        return True
    counting = _counting(rows[number])
    return any(_is_like(cell, column) for cell, column in columns if cell not in counting)


def _counting(row: list[str]) -> list[str]:
    """Numbers side by side that count upwards, as the names of classes or raters do."""
    numbers = [cell for cell in row if cell.isdigit()]
    run = " ".join(numbers)
    return numbers if len(numbers) > 1 and f" {run} " in COUNTING and run in " ".join(row) else []


def _has_values(rows: Rows, number: int) -> bool:
    return any(cell in column or _is_like(cell, column) for cell, column in _columns(rows, number))


def _is_label_in(cell: str, column: list[str]) -> bool:
    return cell in column and 1 < len(set(column)) <= len(column) / 2 + 1


def _is_like(cell: str, column: list[str]) -> bool:
    """A number above numbers, or a sentence above sentences."""
    if _are_numbers([cell, *column]):
        return True
    return len(cell.split()) >= SENTENCE and _are_texts(column)


def _heads_texts(cell: str, column: list[str]) -> bool:
    return len(cell.split()) == 1 and _are_texts(column)


def _are_texts(column: list[str]) -> bool:
    return median(len(cell.split()) for cell in column) >= 3


def _are_numbers(cells: Iterable[str]) -> bool:
    return all(NUMBER.fullmatch(cell.strip()) for cell in cells)


def _columns(rows: Rows, number: int) -> list[tuple[str, list[str]]]:
    """Each of a row's cells, with the filled ones below it."""
    others = set(further_headers(rows, number))
    below = [rows[n] for n in _below(rows, number, COMPARED) if n not in others]
    columns = zip_longest(*(row for row in below if row != rows[number]), fillvalue="")
    pairs = zip(
        rows[number], ([c for c in column if c.strip()] for column in columns), strict=False
    )
    return [(cell, column) for cell, column in pairs if column]


def _below(rows: Rows, number: int, count: int) -> list[int]:
    return list(islice((n for n in rows if n > number), count))
