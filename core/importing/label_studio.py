"""Label Studio's exports: JSON, the files in a target storage, and the flat JSON-MIN and CSV."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from relook.core.errors import listed
from relook.core.importing import reshaping
from relook.core.importing.cells import as_list, as_text, key
from relook.core.importing.columns import NAMES
from relook.core.importing.limits import FEW_VALUES
from relook.core.importing.reshaping import ANSWER, TIME, Record, may_be_answers, remarked, reshaped
from relook.core.importing.table import Table

READABLE = ("choices", "taxonomy", "rating", "number")
WRAPPED = re.compile(rf'\[?\{{"(?:{"|".join(READABLE)})":|\[\{{"(?:start|end)":')
BOOKKEEPING = (
    *("id", "annotator", "annotationid", "createdat", "updatedat", "leadtime"),
    *("wascancelled", "history", "implication"),
)


def full(table: Table) -> Table:
    ratings, unread = set[str](), set[str]()

    def rows(task: Record) -> Iterator[Record]:
        # Label Studio numbers its tasks anew, so the data's own id comes first.
        data = {name[5:]: value for name, value in task.items() if name.startswith("data.")}
        data = {"id": task.get("id", "")} | data
        for annotation in as_list(task["annotations"]) or [{}]:
            who = annotation.get("completed_by")
            row = data | {
                "annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who,
                "was_cancelled": annotation.get("was_cancelled"),
                TIME: annotation.get("updated_at") or annotation.get("created_at"),
            }
            for result in annotation.get("result") or []:
                name, kind = result.get("from_name"), result.get("type")
                if (kind, name) == ("textarea", "implication"):
                    row["implication"] = result["value"]["text"]
                elif (answer := _answer(result.get("value") or {})) is None:
                    unread.add(f"{name} ({kind})" if name else kind)
                else:
                    row[ANSWER + name] = answer
                    ratings.update([ANSWER + name] if kind == "rating" else [])
            yield row

    table = reshaped(table, rows)
    several = reshaping.with_several(table, reshaping.questions(table))
    table = reshaping.none_ticked(table, several, table.cells.annotator != "")
    return replace(table, ratings=sorted(ratings), unread=sorted(unread))


def stored(table: Table) -> Table:
    """A target storage has a file for each annotation, with its task inside."""

    def tasks(row: Record) -> Iterator[Record]:
        task = {name[5:]: cell for name, cell in row.items() if name.startswith("task.")}
        who = row.get("completed_by.email") or row.get("completed_by.id") or row.get("completed_by")
        annotation = row | {"completed_by": who, "result": as_list(row["result"])}
        yield task | {"annotations": [annotation]}

    return full(reshaped(table, tasks))


def flat(table: Table) -> Table:
    """Answers lie among the task's own fields. A single choice is a bare string, and any other
    answer is wrapped as in the full export."""
    marked, ratings, unread = set[str](), set[str](), set[str]()

    def rows(row: Record) -> Iterator[Record]:
        for name in [name for name in row if name.endswith(".choices")]:
            if cell := row.pop(name):
                row[name.removesuffix(".choices")] = f'{{"choices": {cell}}}'
        for name, cell in row.items():
            if not WRAPPED.match(cell):
                continue
            value = (as_list(cell) or [json.loads(cell)])[0]
            if (answer := _answer(value)) is None:
                unread.add(name)
            else:
                row[name] = answer
                marked.add(name)
                ratings.update([name] if "rating" in value else [])
        yield row

    table = reshaped(table, rows)
    annotated = table.cells[_column(table, "annotationid")] != ""
    table = reshaping.none_ticked(table, reshaping.with_several(table, marked), annotated)
    own = _task_fields(table, annotated)
    table = replace(table, ratings=sorted(ratings), unread=sorted(unread), task_fields=own)
    few = [name for name in _fields(table) if table.cells[name].nunique() <= FEW_VALUES]
    # A task's own fields are the same for all of its annotators.
    tasks = table.cells.groupby(table.cells.get("id", table.cells.index))
    answers = sorted(marked.union(n for n in few if tasks[n].nunique().max() > 1) - unread)
    named = [name for name in few if key(name) in NAMES["label"].split() and name not in answers]
    others = [n for n in few if n not in {*answers, *unread} and may_be_answers(table.cells[n])]
    if marked and (named or (others and tasks.size().max() == 1)):
        return remarked(table, f"Label Studio marks {listed(sorted(marked))} as answers")
    return reshaping.renamed(table, {name: ANSWER + name for name in answers if marked})


def _answer(value: Record) -> Any:
    """None for one that Relook cannot read, or that is about a part of the post."""
    if "start" in value or "x" in value:
        return None
    if "taxonomy" in value:
        return ["/".join(map(as_text, path)) for path in value["taxonomy"]]
    return next((value[kind] for kind in READABLE if kind in value), None)


def _fields(table: Table) -> list[str]:
    return [name for name in table.cells if key(name) not in (*BOOKKEEPING, *NAMES["text"].split())]


def _task_fields(table: Table, annotated: pd.Series) -> list[str]:
    """Those that are filled in before anybody has answered, or that JSON-MIN puts first.

    Its order is the task's data, `id`, the answers, `annotator` and `annotation_id`.
    """
    names = list(table.cells)
    is_in_order = re.search(r",id,(.*,)?annotator,annotation_id,", ",".join(names) + ",")
    first = names[: names.index("id")] if is_in_order and table.unit == "record" else []
    return [n for n in _fields(table) if n in first or (table.cells[n][~annotated] != "").any()]


def _column(table: Table, wanted: str) -> str:
    return next(name for name in table.cells if key(name) == wanted)
