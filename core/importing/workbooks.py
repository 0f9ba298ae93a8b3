"""XLSX, XLS and ODS: a table for each sheet."""

import io
from collections.abc import Iterator

import pandas as pd
from python_calamine import CalamineWorkbook

from relook.core.importing import grids
from relook.core.importing.cells import as_text
from relook.core.importing.table import Hints, Table


def read(name: str, content: bytes, hints: Hints) -> Iterator[Table]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    has_merges = not name.lower().endswith(".ods")
    for title in book.sheet_names:
        page = book.get_sheet_by_name(title, load_merged_cells=has_merges)
        grid = page.to_python(skip_empty_area=False)
        # A post merged down over its votes' rows belongs to each of them.
        for (top, left), (bottom, _) in page.merged_cell_ranges if has_merges else ():
            for row in grid[top + 1 : bottom + 1]:
                row[left : left + 1] = grid[top][left : left + 1]
        rows = {number: list(map(as_text, row)) for number, row in enumerate(grid, 1)}
        sheet = title if len(book.sheet_names) > 1 else ""
        yield grids.from_rows(Table(name, pd.DataFrame(), "row", sheet), rows, hints.names)
