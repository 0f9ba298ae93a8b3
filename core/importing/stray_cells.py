"""calamine sets memory aside for every cell short of a sheet's last, so one stray cell can cost
gigabytes. This finds it in the workbook's XML first."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache

from relook.core.errors import RelookError
from relook.core.importing import limits

type Place = tuple[int, int]  # row and column, from 1

XLSX_CELL = re.compile(rb'[<:]c\s(?:[^<>]*\s)?r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>(?!</)')
ODS_SHEET = re.compile(rb"<table:table[\s>]")
ODS_PART = re.compile(rb"<table:(?:covered-)?table-(row|cell)(?![\w-])([^<>]*)")
ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


def refuse_stray_cells(name: str, archive: zipfile.ZipFile) -> None:
    for part in archive.infolist():
        if "worksheets/" in part.filename:
            _check(name, _xlsx_cells(archive.open(part).read(part.file_size)))
        elif part.filename == "content.xml":
            for sheet in ODS_SHEET.split(archive.open(part).read(part.file_size)):
                _check(name, _ods_cells(sheet))


def _check(name: str, filled: Iterable[Place]) -> None:
    rows, columns = {0}, {0}
    for row, column in filled:
        rows.add(row)
        columns.add(column)
    if max(rows) * max(columns) - len(rows) * len(columns) > limits.EMPTY_CELLS:
        raise RelookError(
            f"{name} has a sheet that reaches to row {max(rows):,} and column {max(columns):,}, "
            f"across more than {limits.EMPTY_CELLS:,} cells in empty rows and columns, which is "
            "the limit. Delete what lies far from the table, and save it again."
        )


def _xlsx_cells(xml: bytes) -> Iterator[Place]:
    return ((int(cell[2]), _column_number(cell[1])) for cell in XLSX_CELL.finditer(xml))


def _ods_cells(xml: bytes) -> Iterator[Place]:
    row = column = 0
    for part in ODS_PART.finditer(xml):
        count = int(repeats[1]) if (repeats := ODS_REPEATS.search(part[2])) else 1
        row, column = (row + count, 0) if part[1] == b"row" else (row, column + count)
        if b"value-type" in part[2]:
            yield row, column


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
