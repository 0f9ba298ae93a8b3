"""A table as CSV, JSONL, Parquet or XLSX."""

import json

import numpy as np
import pandas as pd

from relook.core import spreadsheets
from relook.core.choices import Format
from relook.core.errors import Cure, RelookError, counted

JSON = json.JSONEncoder(ensure_ascii=False).encode


def as_text(table: pd.DataFrame, format: str) -> str:
    if format == Format.JSONL:
        return table.to_json(orient="records", lines=True, force_ascii=False) if len(table) else ""
    if format != Format.CSV:
        raise RelookError(f"A {format} file cannot be printed.", Cure("Name a file", "out", "PATH"))
    cells = _flat(table)
    for name, column in cells.select_dtypes("str").items():
        cells[name] = spreadsheets.guard(column)
    # The writer's own float_format takes several times as long.
    for name, column in cells.select_dtypes("floating").items():
        codes, distinct = pd.factorize(column)
        cells[name] = np.array([*map("{:.6g}".format, distinct.tolist()), ""], object)[codes]
    cells.columns = spreadsheets.guard(pd.Series(cells.columns, dtype="str"))
    # With CRLF the writer also quotes a lone carriage return, which would otherwise end the row.
    return cells.to_csv(index=False, lineterminator="\r\n")


def as_file(table: pd.DataFrame, format: str) -> bytes:
    if format == Format.PARQUET:
        return table.to_parquet(index=False)
    if format == Format.XLSX:
        return spreadsheets.workbook(_flat(table))
    # Excel reads a CSV as UTF-8 only when it starts with a byte-order mark.
    return as_text(table, format).encode("utf-8-sig" if format == Format.CSV else "utf-8")


def guarded_cells(table: pd.DataFrame) -> int:
    """How many cells, headings among them, get an apostrophe in CSV."""
    columns = [pd.Series(table.columns)]
    for _, column in table.select_dtypes(["object", "str", "category"]).items():
        if column.dtype == object:  # a list is written in brackets, and is slow to spell out
            column = column.map(lambda cell: "" if isinstance(cell, list) else cell)
        columns.append(column)
    return sum(int(spreadsheets.needs_guard(c.astype("str").fillna("")).sum()) for c in columns)


def guard_notice(cells: int) -> str:
    return (
        f"CSV puts an apostrophe before {counted(cells, 'cell')} that a spreadsheet could run as "
        "a formula. For the exact text use JSONL or Parquet, or XLSX in a spreadsheet."
    )


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """With nothing but numbers and text."""
    cells = table.copy()
    for name, column in table.select_dtypes(["object", "str", "category"]).items():
        if column.dtype == object:
            column = column.map(lambda v: (JSON(v) if v else "[]") if isinstance(v, list) else v)
        cells[name] = column.astype("str").fillna("")
    return cells
