"""What the readers of tools' exports share."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relook.core.importing.cells import as_list, as_text, items, key
from relook.core.importing.table import Table, from_records

Record = dict[str, Any]
ANSWER = "answer."
TIME = "_time.of.answer"  # of an answer, where the tool keeps that in no column that the user gets
TIMES = (key(TIME), "updatedat", "createdat", "submittime", "submitted", "started")


def reshaped(table: Table, rows_of: Callable[[Record], Iterator[Record]]) -> Table:
    cells: pd.DataFrame = table.cells
    records = zip(cells.index, cells.to_dict("records"), strict=True)
    numbers, rows = zip(
        *((n, row) for n, record in records for row in rows_of(record)), strict=True
    )
    return replace(table, cells=from_records(table.name, rows, numbers, table.unit).cells)


def renamed(table: Table, names: dict[str, str]) -> Table:
    return replace(
        table,
        cells=table.cells.rename(columns=names),
        ratings=[names.get(name, name) for name in table.ratings],
        task_fields=[names.get(name, name) for name in table.task_fields],
    )


def remarked(table: Table, remark: str) -> Table:
    return replace(table, remarks=[*table.remarks, remark])


def questions(table: Table) -> list[str]:
    return [name for name in table.cells if name.lower().startswith(ANSWER)]


def may_be_answers(column: pd.Series) -> bool:
    return not column.is_unique and column.nunique() > 1


def with_several(table: Table, names: Collection[str]) -> list[str]:
    """The questions in which someone has ticked more than one box."""
    cells = table.cells
    return [n for n in names if any(len(as_list(cell) or ()) > 1 for cell in cells[n].unique())]


def none_ticked(table: Table, several: Collection[str], submitted: pd.Series) -> Table:
    """Tools leave out a question in which nothing was ticked, but that is an answer too."""
    cells = table.cells.copy()
    for name in several:
        lists = {cell: cell and as_text(items(cell)) for cell in cells[name].unique()}
        cells[name] = cells[name].map(lists).mask(submitted & (cells[name] == ""), "[]")
    return replace(table, cells=cells)


def latest_last(table: Table) -> Table:
    """Of an annotator's rows on a post the last counts, but tools often put the newest first."""
    cells, order = table.cells, np.arange(len(table.cells))
    by_key = {key(name): name for name in cells}
    post, who, clock = (
        [by_key[one] for one in keys if one in by_key][:1]
        for keys in (("postid", "id", "text"), ("annotator", "workerid"), TIMES)
    )
    if who and clock:
        repeats = cells.set_axis(order)[lambda rows: rows.duplicated(post + who, keep=False)]
        groups = repeats.groupby(post + who).ngroup()
        places = pd.DataFrame({"group": groups, "time": _times(repeats[clock[0]])})
        by_time = places.sort_values(["group", "time"], na_position="first")
        order[groups.sort_values(kind="stable").index] = by_time.index
    return replace(table, cells=cells.iloc[order].drop(columns=TIME, errors="ignore"))


def _times(cells: pd.Series) -> pd.Series:
    if (seconds := pd.to_numeric(cells, errors="coerce")).notna().any():
        return seconds
    # MTurk names its time zone in a way that pandas does not read.
    zoneless = cells.str.replace(r" [A-Z]{3,4}(?= \d{4}$)", "", regex=True)
    return pd.to_datetime(zoneless, format="mixed", utc=True, errors="coerce")
