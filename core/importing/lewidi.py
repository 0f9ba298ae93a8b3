"""LeWiDi (SemEval-2023 Task 11): each post holds its votes and its annotators as two lists."""

import json
from dataclasses import replace

from relook.core.importing.table import Table

SIGNATURE = {"id", "text", "annotations", "annotators", "split", "hard_label"}


def one_row_per_vote(table: Table) -> Table:
    cells = table.cells
    cells = cells.assign(id=cells.split + "/" + cells.id)
    if cells.text.str.startswith('{"prev_agent"').all():
        turns = [json.loads(text) for text in cells.text]
        cells["text"] = [turn.pop("user") for turn in turns]
        cells["context"] = ["\n".join(f"{k}: {v}" for k, v in turn.items()) for turn in turns]
    cells["label"] = cells.pop("annotations").str.split(",")
    cells["annotator"] = cells.pop("annotators").str.split(",")
    return replace(table, cells=cells.explode(["label", "annotator"]).astype("str"))
