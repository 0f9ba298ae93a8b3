"""Rows of cells as people lay them out: perhaps a title, then a header, then the data."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import dropwhile, islice
from typing import Any

import pandas as pd

from relook.core import spreadsheets
from relook.core.errors import RelookError
from relook.core.importing import limits
from relook.core.importing.cells import decoded, key
from relook.core.importing.table import Hints, Table, distinct_names

Rows = dict[int, list[str]]  # by the line on which each starts
SHORT_ROWS = "shorter than the header, so the last cells count as empty"
HEADER_WITHIN = 30
SAMPLE_CHARACTERS = 20_000
TOTALS = re.compile(r"(?i)\s*(grand total|totals?|sum):?[\d\s.,%]*")
QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read(name: str, content: bytes, hints: Hints) -> list[Table]:
    from clevercsv import Detector  # slow to load, and most commands read no file

    text = decoded(content).replace("\0", "")
    dialect = Detector().detect(text[:SAMPLE_CHARACTERS], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ("\t" if name.lower().endswith(".tsv") else ",")
    spaced = f"{delimiter} " in text.lstrip()[:1000].partition("\n")[0] and delimiter != "\t"
    rows = _unquoted_tabs(text) if delimiter == "\t" else None
    rows = rows or _split(name, text, delimiter=delimiter, skipinitialspace=spaced)
    table = from_rows(Table(name, pd.DataFrame()), rows, hints.names)
    return [replace(table, cells=spreadsheets.unguard(table.cells))]


def from_rows(blank: Table, rows: Rows, wanted: Collection[str]) -> Table:
    """Fill a table that so far has only a name."""
    rows = {number: row for number, row in rows.items() if "".join(row).strip()}
    if not rows:
        return blank
    first = _header_line(dict(islice(rows.items(), HEADER_WITHIN)), wanted)
    header = rows.pop(first)
    limits.check_columns(blank.title, len(header))
    left_out = {
        "left out, as a title above the header": [
            n for n in islice(rows, HEADER_WITHIN) if n < first
        ],
        "left out, as a row of totals": [
            n
            for n in islice(reversed(rows), 1)
            if n > first and TOTALS.fullmatch(" ".join(rows[n]))
        ],
        "left out, as a repeat of the header": [n for n, row in rows.items() if row == header],
    }
    for numbers in left_out.values():
        for number in numbers:
            del rows[number]

    width, short = len(header), []
    named = max(position for position, name in enumerate(header, 1) if name.strip())
    for number, row in rows.items():
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise RelookError(
                    f"{blank.place(number)} has {len(row)} cells, but the header has {width}. "
                    "Put quotes around text that holds the separator."
                )
            if len(row) < named:
                short.append(number)
            rows[number] = (row + [""] * width)[:width]
    cells = pd.DataFrame(list(rows.values()), list(rows), distinct_names(header), dtype="str")
    oddities = left_out | {SHORT_ROWS: short}
    return replace(blank, cells=cells, oddities=oddities)


def _header_line(top: Rows, wanted: Collection[str]) -> int:
    """Down to the first full row, the one with most known names, or else the first wide one."""
    filled = {number: sum(bool(cell.strip()) for cell in row) for number, row in top.items()}
    fullest = max(filled, key=filled.__getitem__)
    known = {
        n: len({key(cell) for cell in row} & set(wanted)) for n, row in top.items() if n <= fullest
    }
    return max(known, key=lambda n: (known[n], filled[n] > filled[fullest] / 2))


def _split(name: str, text: str, **dialect: Any) -> Rows:
    csv.field_size_limit(limits.FILE_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    rows, line = {}, 1
    try:
        for row in reader:
            rows[line], line = row, reader.line_num + 1
    except csv.Error as error:
        raise RelookError(
            f"{name} line {line} has a quote that is never closed, or one inside a quoted cell "
            'that is not doubled (""). Mend it, or save the file again from a spreadsheet.'
        ) from error
    return rows


def _unquoted_tabs(text: str) -> Rows | None:
    """Many TSV files quote nothing, and there a post that opens with a quote would swallow rows."""
    if '"' not in text:
        return None
    rows = _split("", text, delimiter="\t", quoting=csv.QUOTE_NONE)
    widths = dropwhile(lambda width: width == 1, filter(None, map(len, rows.values())))
    opened = (cell for row in rows.values() for cell in row if cell.startswith('"'))
    return rows if len(set(widths)) == 1 and not all(map(QUOTED.fullmatch, opened)) else None
