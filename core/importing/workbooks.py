"""XLSX, XLS and ODS: a table for each sheet."""

import io
import zipfile
from collections.abc import Iterator

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook

from relook.core.importing import grids
from relook.core.importing.cells import as_text
from relook.core.importing.headers import Rows
from relook.core.importing.stray_cells import refuse_stray_cells
from relook.core.importing.table import Hints, Table


def read(name: str, content: bytes, hints: Hints) -> Iterator[Table]:
    if zipfile.is_zipfile(io.BytesIO(content)):
        refuse_stray_cells(name, zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    has_merges = not name.lower().endswith(".ods")
    for title in book.sheet_names:
        page = book.get_sheet_by_name(title, load_merged_cells=has_merges)
        rows = _filled_rows(page)
        # A post merged down over its votes' rows belongs to each of them.
        for (top, left), (bottom, _) in page.merged_cell_ranges if has_merges else ():
            merged = rows.get(top + 1, [])[left : left + 1]
            for number in range(top + 2, bottom + 2):
                if merged and number in rows:
                    rows[number][left] = merged[0]
        sheet = title if len(book.sheet_names) > 1 else ""
        yield grids.from_rows(Table(name, pd.DataFrame(), "row", sheet), rows, hints)


def _filled_rows(page: CalamineSheet) -> Rows:
    if not page.start:
        return {}
    margin = [""] * page.start[1]
    return {
        number: [*margin, *map(as_text, row)]
        for number, row in enumerate(page.iter_rows(), 1)
        if row.count("") < len(row)
    }
