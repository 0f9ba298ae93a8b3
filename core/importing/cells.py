"""Every cell is kept as text. These turn values into cells, and cells back into lists."""

import ast
import json
import re
from typing import Any

import numpy as np
import pandas as pd

LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# As Python and NumPy print them, which is how pandas saves a list to CSV.
ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+\.?\d*|None|nan|True|False""")
TOLOKA_PREFIX = re.compile("^(INPUT|OUTPUT|ASSIGNMENT):")


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # pandas and the databases end a string at a NUL.
        value = value.replace("\0", "")
        # Half an emoji, as left by a tool that cut a post short, cannot be stored.
        return value if value.isascii() else LONE_SURROGATE.sub("\ufffd", value)
    if type(value) is int:
        return str(value)
    if isinstance(value, (list, tuple, dict, np.ndarray)):
        return as_text(json.dumps(value, ensure_ascii=False, default=_jsonable))
    if pd.isna(value):
        return ""
    # Spreadsheets and frames make floats of whole numbers. Past 15 digits those have lost some.
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 1e15 else f"{value:e}"
    return str(value)


def as_list(cell: str) -> list[Any] | None:
    """The items of a cell that holds a list in brackets, else None."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    try:
        return json.loads(cell)
    except ValueError, RecursionError:
        if ITEM.sub("", cell[1:-1]).strip(", \n"):
            return _python_list(cell) if re.match(r"\[\s*\{'", cell) else None
    try:
        return [None if item == "nan" else ast.literal_eval(item) for item in ITEM.findall(cell)]
    except SyntaxError, ValueError:
        return None


def as_object(cell: str) -> dict[str, Any] | None:
    """The fields of a cell that holds an object in braces, else None."""
    found = as_list(f"[{cell}]") if cell.startswith("{") else None
    return (
        {as_text(k): v for k, v in found[0].items()}
        if found and isinstance(found[0], dict)
        else None
    )


def items(cell: str, separators: str = "") -> list[str]:
    """A cell's list; else its parts between any of the separators; else the cell alone."""
    if (found := as_list(cell)) is not None:
        return [as_text(item) for item in found]
    return re.split(f"[{separators}]", cell) if separators else [cell]


def exploded(column: pd.Series, separators: str = "") -> pd.Series:
    """One entry for each item of each cell, under its row's index."""
    if not column.str.contains(rf"[\[{separators}]").any():
        return column
    lists = {cell: items(cell, separators) for cell in column.unique()}
    return column.map(lists).explode().dropna().astype("str")


def key(name: str) -> str:
    """The same for `Worker ID`, `worker_id` and `WorkerId`."""
    name = TOLOKA_PREFIX.sub("", name)
    return re.sub(r"[\s_\ufeff]+|(?<=\w)-(?=\w)", "", name).casefold()


def _python_list(cell: str) -> list[Any] | None:
    try:
        return list(ast.literal_eval(cell))
    except SyntaxError, TypeError, ValueError, RecursionError, MemoryError:
        return None


def _jsonable(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
