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
    cells = table.cells[list(labels)]
    meanings = {cell: label_key(cell) for name in cells for cell in cells[name].unique()}
    is_blank = cells.isin([cell for cell in meanings if meanings[cell] in ("", *ABSENT)])
    # A survey's export repeats the label in place of a tick.
    echoes = cells == pd.Series(labels)
    echoes &= bool((echoes | is_blank).all(axis=None))
    is_ticked = echoes | cells.isin([cell for cell in meanings if meanings[cell] in TICKED])
    is_unticked = ~echoes & cells.isin([cell for cell in meanings if meanings[cell] in UNTICKED])
    if (is_odd := ~(is_blank | is_ticked | is_unticked)).any(axis=None):
        name = is_odd.any().idxmax()
        odd = cells[name][is_odd[name]]
        raise RelookError(
            f"{table.place(odd.index[0])} has {listed(odd[:1])} under {name!r}, where a tick such "
            "as 1 or 0 is expected.",
            Cure("Name each column that is a question of its own", "label", "COL"),
            Cure("name columns that count votes", "counts", "COL,COL"),
        )
    is_asked = ~is_blank.all(axis=1) | (not is_unticked.any(axis=None))
    patterns = is_ticked.groupby(list(labels), sort=False).ngroup().to_numpy()
    lists = [
        json.dumps([labels[name] for name in row.index[row]], ensure_ascii=False)
        for _, row in is_ticked.drop_duplicates().iterrows()
    ]
    return pd.Series(pd.array(lists, dtype="str")[patterns], cells.index).where(is_asked, "")
