"""Annotation tools that nest their answers. Each is reshaped to a row per annotator and post,
with a column `answer.NAME` for each question."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from relook.core.importing.cells import as_list, as_text, items, key
from relook.core.importing.table import Table, from_records

Record = dict[str, Any]
PRODIGY_DISPLAY = ("options", "spans", "tokens", "html")


def label_studio(table: Table) -> Table:
    def answers(task: Record) -> Iterator[Record]:
        # Label Studio numbers its tasks anew, so the data's own id comes first.
        data = {name[5:]: value for name, value in task.items() if name.startswith("data.")}
        data = {"id": task.get("id", "")} | data
        for annotation in as_list(task["annotations"]) or [{}]:
            who = annotation.get("completed_by")
            yield data | {
                "annotator": who.get("email") or who.get("id") if isinstance(who, dict) else who,
                "was_cancelled": annotation.get("was_cancelled"),
                **_written_implication(annotation),
                "answer": {
                    result["from_name"]: result["value"][result["type"]]
                    for result in annotation.get("result") or []
                    # A choice that has a start belongs to a span, not to the post.
                    if result.get("type") in ("choices", "rating")
                    and "start" not in result["value"]
                },
            }

    return _reshaped(table, answers)


def label_studio_flat(table: Table) -> Table:
    """In JSON-MIN and CSV, several choices come as {"choices": [...]} and one as a bare string."""

    def unwrapped(row: Record) -> Iterator[Record]:
        for name, cell in list(row.items()):
            if cell.startswith('{"choices"'):
                row[name] = json.loads(cell)["choices"]
            elif name.endswith(".choices") and row.pop(name):
                row[name.removesuffix(".choices")] = cell
        yield row

    return _reshaped(table, unwrapped)


def argilla(table: Table) -> Table:
    def answers(record: Record) -> Iterator[Record]:
        shared = {k: v for k, v in record.items() if "responses" not in k and "suggestion" not in k}
        by_user: dict[tuple[str, str], Record] = {}
        for question, value, user, status in _argilla_responses(record):
            by_user.setdefault((user, status or "submitted"), {})[question] = value
        for (user, status), answer in by_user.items() or [(("", ""), {})]:
            yield shared | {"annotator": user, "response_status": status, "answer": answer}

    return _reshaped(table, answers)


def prodigy(table: Table) -> Table:
    def answers(task: Record) -> Iterator[Record]:
        verdict, label, chosen = task.pop("answer"), task.pop("label", ""), task.pop("accept", "")
        if chosen or not label:
            answer = {"choice": chosen} if chosen else {}
            void = verdict != "accept"
        else:
            # In a binary task, reject is a vote that the label does not apply.
            answer = {label: label if verdict == "accept" else f"not {label}"}
            void = verdict == "ignore"
        who = task.get("_annotator_id") or task.get("_session_id")
        shown = {k: v for k, v in task.items() if k[0] != "_" and k not in PRODIGY_DISPLAY}
        yield shown | {"annotator": who, "ignored": void or None, "answer": answer}

    return _reshaped(table, answers)


def mturk(table: Table) -> Table:
    """Crowd forms put all of a worker's answers into one cell."""

    def answers(row: Record) -> Iterator[Record]:
        forms = as_list(row.pop("Answer.taskAnswers")) or [{}]
        yield row | {"Answer": forms[0]}

    return _reshaped(table, answers) if "Answer.taskAnswers" in table.cells else table


def nested_votes(table: Table) -> Table:
    """A home-made file whose posts each hold a list of objects, one for each vote."""
    lists = [name for name in table.cells if key(name) in ("annotations", "votes", "labels")]
    nested = next((n for n in lists if table.cells[n].str.match(r"\[\s*\{").any()), None)

    def votes(post: Record) -> Iterator[Record]:
        for vote in as_list(post.pop(nested or "")) or [{}]:
            fields = vote if isinstance(vote, dict) else {"label": vote}
            # The vote's label takes the name from the post's; any other clash goes the other way.
            own = {f"post.{k}" if k == "label" else k: v for k, v in post.items()}
            yield own | {f"vote.{k}" if k in own else k: v for k, v in fields.items()}

    return _reshaped(table, votes) if nested else table


def _written_implication(annotation: Record) -> Record:
    for result in annotation.get("result") or []:
        if (result.get("type"), result.get("from_name")) == ("textarea", "implication"):
            return {"implication": result["value"]["text"]}
    return {}


def _argilla_responses(record: Record) -> Iterator[tuple[str, Any, str, str]]:
    for name, cell in record.items():
        if name.startswith("responses."):
            for response in as_list(cell) or []:
                user, status = as_text(response.get("user_id")), response.get("status")
                yield name.removeprefix("responses."), response.get("value"), user, status
        elif name.endswith(".responses"):
            question, values = name.removesuffix(".responses"), as_list(cell) or []
            users, statuses = (
                items(record.get(f"{name}.{part}") or record.get(f"{question}.{part}") or "[]")
                or [""] * len(values)
                for part in ("users", "status")
            )
            for value, user, status in zip(values, users, statuses, strict=True):
                yield question, value, user, status


def _reshaped(table: Table, rows_of: Callable[[Record], Iterator[Record]]) -> Table:
    cells: pd.DataFrame = table.cells
    records = zip(cells.index, cells.to_dict("records"), strict=True)
    numbers, rows = zip(
        *((n, row) for n, record in records for row in rows_of(record)), strict=True
    )
    return replace(table, cells=from_records(table.name, rows, numbers, table.unit).cells)
