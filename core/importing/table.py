"""A file's content as rows and named columns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Table:
    """Every cell is text, empty where there is no value. The index holds line numbers."""

    name: str
    cells: pd.DataFrame
    unit: str = "line"  # what the index counts, for messages


def from_records(
    name: str, records: Sequence[dict[str, Any]], numbers: Sequence[int], unit: str
) -> Table:
    """Nested objects become columns named `outer.inner`, and lists stay as JSON in a cell."""
    rows = [dict(_flatten(record)) for record in records]
    return Table(name, pd.DataFrame(rows, index=numbers, dtype="str").fillna(""), unit)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if pd.isna(value):
        return ""
    # Spreadsheets and data frames turn whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", as_text(value)
