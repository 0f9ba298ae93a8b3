"""Rows of cells as people lay them out: perhaps a title, then a header, then the data."""

import csv
import io
import re
from dataclasses import replace
from itertools import dropwhile, islice, takewhile
from statistics import mode
from typing import Any

import pandas as pd

from relook.core import spreadsheets
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import headers, limits, lines
from relook.core.importing.cells import key
from relook.core.importing.decoding import decode
from relook.core.importing.headers import Rows
from relook.core.importing.table import Hints, Table, distinct_names

SHORT_ROWS = "shorter than the header, so the last cells count as empty"
DELIMITERS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 20_000
TOTALS = re.compile(r"(?i)\s*(grand total|totals?|sum):?[\d\s.,%]*")
QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read(name: str, content: bytes, hints: Hints) -> list[Table]:
    decoded = decode(name, content, hints.encoding)
    text = decoded.text.replace("\0", "")
    if lines.FASTTEXT.match(text) and hints.header_row != 0:
        table = lines.fasttext(name, text)
    elif _is_list(name, text, hints):
        table = lines.one_column(name, text)
    else:
        table = from_rows(Table(name, pd.DataFrame()), _rows(name, text), hints)
    remarks = [decoded.remark, *table.remarks]
    return [replace(table, cells=spreadsheets.unguard(table.cells), remarks=remarks)]


def from_rows(blank: Table, rows: Rows, hints: Hints) -> Table:
    """Fill a table that so far has only a name."""
    rows = {number: row for number, row in rows.items() if "".join(row).strip()}
    if not rows or (first := _header_row(blank, rows, hints)) is None:
        return blank
    above, further = list(takewhile(first.__gt__, rows)), []
    if first:
        further, header = headers.further_headers(rows, first), rows.pop(first)
        remarks = [f"the header is {blank.unit} {first}"] if first > 1 else []
    else:
        header = [str(n + 1) for n in range(mode(map(len, rows.values())))]
        remarks = ["there is no header, so the columns are named 1, 2 and so on"]
    limits.check_columns(blank.title, len(header))
    left_out = {
        "left out, as a title above the header": above,
        "left out, as part of the header": further,
        "left out, as a row of totals": [
            n
            for n in islice(reversed(rows), 1)
            if n > first and TOTALS.fullmatch(" ".join(rows[n]))
        ],
        "left out, as a repeat of the header": [
            n for n, row in rows.items() if row == header and 0 < first < n
        ],
    }
    for number in set().union(*left_out.values()):
        del rows[number]

    width, short = len(header), []
    named = max(position for position, name in enumerate(header, 1) if name.strip())
    for number, row in rows.items():
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise RelookError(
                    f"{blank.place(number)} has {len(row)} cells, but "
                    f"{'the header has' if first else 'most rows have'} {width}. "
                    "Put quotes around text that holds the separator."
                )
            if len(row) < named:
                short.append(number)
            rows[number] = (row + [""] * width)[:width]
    cells = pd.DataFrame(list(rows.values()), list(rows), distinct_names(header), dtype="str")
    oddities = left_out | {SHORT_ROWS: short}
    return replace(blank, cells=cells, oddities=oddities, remarks=remarks)


def _header_row(blank: Table, rows: Rows, hints: Hints) -> int | None:
    """0 if there is none, and None for a sheet that ends above it."""
    if hints.header_row == 0:
        return 0
    if hints.header_row:
        first = next((number for number in rows if number >= hints.header_row), None)
        if first or blank.sheet:
            return first
        raise RelookError(
            f"{blank.title} ends at {blank.unit} {max(rows)}.",
            Cure("Choose a header above that", "header-row", "N"),
        )
    first = headers.likely_header(rows, hints.names)
    if not headers.is_data(rows, first, hints.names):
        return first
    if blank.sheet:  # It may be a page of notes, which must not stop the workbook's import.
        return 0
    raise RelookError(
        f"{blank.title} seems to have no header: {blank.unit} {first} has "
        f"{listed(rows[first], 4)}, much like those below it.",
        Cure("Add one, or have the columns named 1, 2 and so on", "no-header"),
        Cure("If it has one, say where", "header-row", "N"),
    )


def _rows(name: str, text: str) -> Rows:
    from clevercsv import Detector  # slow to load, and most commands read no file

    sample = text[:SAMPLE_CHARACTERS]
    # A mark that the header lacks lies within cells, however regularly it comes.
    opening = sample.lstrip().partition("\n")[0]
    marks = [mark for mark in DELIMITERS if mark in opening and " " not in opening]
    dialect = Detector().detect(sample, delimiters=marks or DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or ("\t" if name.lower().endswith(".tsv") else ",")
    spaced = f"{delimiter} " in text.lstrip()[:1000].partition("\n")[0] and delimiter != "\t"
    rows = _unquoted_tabs(text) if delimiter == "\t" else None
    return rows or _split(name, text, delimiter=delimiter, skipinitialspace=spaced)


def _is_list(name: str, text: str, hints: Hints) -> bool:
    """A TXT file without a header or even columns, whose commas and quotes are only text."""
    top = list(lines.numbered(text[:SAMPLE_CHARACTERS]).values())[: headers.WITHIN]
    if not (top and name.lower().endswith(".txt")) or hints.header_row:
        return False
    cells = (cell for line in top for cell in re.split('[,;|\t"]', line) if not cell.isdigit())
    if hints.header_row is None and any(key(cell) in hints.names for cell in cells):
        return False
    try:
        widths = {len(row) for row in _rows(name, text).values() if row}
    except RelookError:
        return True
    return len(widths) > 1 or widths == {1}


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
