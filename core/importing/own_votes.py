"""Relook's own export of votes, which names each question and gives the scale of an ordered one."""

import re
from dataclasses import replace

from relook.core.importing.cells import as_list, items
from relook.core.importing.layout import Layout
from relook.core.importing.table import Table

SCALE = "rating_scale"
NUMBERS = "numbers"  # in place of a scale, since they order themselves
HEADER = re.compile("id,text,(context,)?(split,)?(question,)?annotator,label,")


def is_export(table: Table) -> bool:
    """The user's own columns follow, and may look like those of the tool that they came from."""
    return bool(HEADER.match(",".join(table.cells) + ","))


def has_scales(table: Table) -> bool:
    cells = table.cells
    return {"question", SCALE} <= {*cells} and all(
        cell in ("", NUMBERS) or as_list(cell) for cell in cells[SCALE].unique()
    )


def _take_scales(table: Table) -> Table:
    rated = table.cells[table.cells[SCALE] != ""].drop_duplicates("question")
    scales = {
        name: [] if cell == NUMBERS else items(cell)
        for name, cell in zip(rated.question, rated[SCALE], strict=True)
    }
    return replace(table, cells=table.cells.drop(columns=SCALE), scales=scales)


WITH_SCALES = Layout(
    "Relook's export of votes", columns={"question_column": "question"}, reshape=_take_scales
)
