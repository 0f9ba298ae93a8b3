"""One question that is spread over columns with a common prefix, one for each of its labels."""

import json
import re
from collections.abc import Iterable

import pandas as pd

from relook.core.dataset.labels import ABSENT, label_key
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.table import Table

TICKED = {"1", "true", "yes", "y", "x", "on", "checked", "selected", "✓"}
UNTICKED = {"0", "false", "no", "n", "off", "unchecked", "not selected"}
# A dash that follows another separator is a minus sign.
JOINT = re.compile(r" - | ?[._:/\[]+ ?| |(?<=[^\W_])-")


def by_prefix(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each prefix that several columns share, the label that each of them stands for."""
    groups: dict[str, dict[str, str]] = {}
    for name in names:
        for joint in JOINT.finditer(name):
            prefix, label = name[: joint.start()], name[joint.end() :]
            if prefix and label:
                label = label.removesuffix("]") if "[" in joint[0] else label
                groups.setdefault(prefix, {})[name] = label
    return {prefix: labels for prefix, labels in groups.items() if len(labels) > 1}


def are_ticks(column: pd.Series) -> bool:
    return set(map(label_key, column.unique())) <= {"", *TICKED, *UNTICKED, *ABSENT}


def ticked(table: Table, labels: dict[str, str]) -> pd.Series:
    """Each row's labels as a list in one cell. It is empty where the row was not asked."""
    cells, meanings = table.cells[list(labels)], dict[str, str]()
    for name, column in cells.items():
        meanings |= {cell: label_key(cell) for cell in column.unique()}
        # A survey's export repeats the label in place of a tick.
        if not are_ticks(others := column[column.map(meanings) != label_key(labels[name])]):
            row = next(row for row in others.index if not are_ticks(others.loc[[row]]))
            raise RelookError(
                f"{table.place(row)} has {listed(others.loc[[row]])} under {name!r}, where a "
                "tick such as 1 or 0 is expected.",
                Cure("Name each column that is a question of its own", "label", "COL"),
                Cure("name columns that count votes", "counts", "COL,COL"),
            )
    unticked = [cell for cell, meaning in meanings.items() if meaning in UNTICKED]
    blank = [cell for cell, meaning in meanings.items() if meaning in ("", *ABSENT)]
    is_ticked = ~cells.isin(unticked + blank)
    for name, label in labels.items():
        is_ticked[name] |= cells[name].str.strip() == label
    is_asked = ~cells.isin(blank).all(axis=1) | (not unticked)
    patterns = is_ticked.groupby(list(labels), sort=False).ngroup().to_numpy()
    lists = [
        json.dumps([labels[name] for name in row.index[row]], ensure_ascii=False)
        for _, row in is_ticked.drop_duplicates().iterrows()
    ]
    return pd.Series(pd.array(lists, dtype="str")[patterns], cells.index).where(is_asked, "")
