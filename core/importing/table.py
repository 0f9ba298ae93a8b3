"""A file's content as rows and named columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pandas as pd

from relook.core import spreadsheets
from relook.core.errors import RelookError
from relook.core.importing import limits
from relook.core.importing.cells import as_text, key


@dataclass(frozen=True)
class Hints:
    """What a reader is told about a file."""

    names: Collection[str] = ()  # keys of likely columns, by which a header is told from a title
    header_row: int | None = None  # from 1, as the file counts its lines; 0 if it has no header
    encoding: str | None = None
    votes: Collection[str] = ()  # the columns named for votes, in which an object stays whole


@dataclass(frozen=True)
class Table:
    """Every cell is text, empty where there is no value. The index holds line numbers."""

    name: str
    cells: pd.DataFrame
    unit: str = "line"  # what the index counts
    sheet: str = ""
    oddities: dict[str, list[int]] = field(default_factory=dict)  # lines to report, by reason
    stands_for_file: bool = False  # though it is a sheet, as the workbook's others hold no posts
    is_list: bool = False  # of lines, with no header; another list may hold their labels
    ratings: Collection[str] = ()  # the columns that the file itself says are ratings
    scales: dict[str, list[str]] = field(default_factory=dict)  # of the ordered questions it names
    unread: Sequence[str] = ()  # a tool's questions whose answers Relook cannot read
    task_fields: Collection[str] = ()  # of a tool's columns, those known to be the tasks' own data
    remarks: Sequence[str] = ()  # for the report, on how it was read, such as "read as UTF-8"

    @property
    def title(self) -> str:
        return f"{self.name}, sheet {self.sheet}" if self.sheet else self.name

    @property
    def is_from_relook(self) -> bool:
        return not spreadsheets.OWN_COLUMNS.isdisjoint(self.cells.columns)

    def place(self, number: int) -> str:
        return f"{self.title} {self.unit} {number}"


def from_records(
    name: str,
    records: Sequence[Any],
    numbers: Sequence[int],
    unit: str,
    votes: Collection[str] = (),
) -> Table:
    """Nested objects become columns named `outer.inner`, and lists stay as JSON in a cell."""
    rows, spellings = [], dict[str, str]()

    @cache
    def spelled(column: str) -> str:
        return spellings.setdefault(key(column), as_text(column))

    for number, record in zip(numbers, records, strict=True):
        if not isinstance(record, dict):
            raise RelookError(f"{name} {unit} {number} is not an object with a post's fields.")
        row = _flatten(name, record, votes)
        # `Label` here and `label` there are one column, unless this record has both.
        respelled = {spelled(column): cell for column, cell in row.items()}
        rows.append(respelled if len(respelled) == len(row) else row)
        limits.check_columns(name, len(spellings))
    return Table(name, pd.DataFrame(rows, index=numbers, dtype="str").fillna(""), unit)


def from_frame(name: str, frame: pd.DataFrame, votes: Collection[str] = ()) -> Table:
    limits.check_columns(name, frame.shape[1])
    if any(level and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    columns: dict[str, Any] = {}
    for title, (_, column) in zip(distinct_names(frame.columns), frame.items(), strict=True):
        values = column.tolist()
        if column.dtype == object and any(isinstance(value, dict) for value in values):
            records = [{title: value} for value in values]
            nested = from_records(name, records, range(len(values)), "row", votes)
            columns |= nested.cells.to_dict("list")
        else:
            columns[title] = [as_text(value) for value in values]
    return Table(name, pd.DataFrame(columns, range(1, len(frame) + 1), dtype="str"), "row")


def distinct_names(header: Iterable[Any]) -> list[str]:
    """Tidy column names. A repeated or a missing one gets its position."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = " ".join(as_text(cell).split()) or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names.append(name)
    return names


def _flatten(
    name: str, record: dict[str, Any], votes: Collection[str], prefix: str = "", depth: int = 1
) -> dict[str, str]:
    if depth > limits.JSON_DEPTH:
        raise too_deep(name)
    row = {}
    for field_name, value in record.items():
        path = f"{prefix}{field_name}"
        if isinstance(value, dict) and not any(_holds(path, value, one) for one in votes):
            row.update(_flatten(name, value, votes, f"{path}.", depth + 1))
        else:
            row[path] = as_text(value)
    return row


def _holds(path: str, value: dict[str, Any], column: str) -> bool:
    """Whether the column is this object, or a field of each of the objects in it."""
    if not column.startswith(f"{path}."):
        return key(column) == key(path)
    field_name, inner = column[len(path) + 1 :], [one for one in value.values() if one is not None]
    return (
        field_name not in value
        and all(isinstance(one, dict) for one in inner)
        and any(field_name in one for one in inner)
    )


def too_deep(name: str) -> RelookError:
    return RelookError(
        f"{name} nests more than {limits.JSON_DEPTH} levels deep, which is the limit. "
        "Flatten it first."
    )
