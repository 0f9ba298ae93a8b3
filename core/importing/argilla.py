"""Argilla's exports, nested or flattened."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from relook.core.errors import RelookError
from relook.core.importing.cells import as_list, as_text, items
from relook.core.importing.reshaping import ANSWER, Record, none_ticked, reshaped
from relook.core.importing.table import Table


def read(table: Table) -> Table:
    # An export does not say what kind each question is, but each kind has its own type of value.
    ratings, several, unread = set[str](), set[str](), set[str]()

    def rows(record: Record) -> Iterator[Record]:
        shared = {k: v for k, v in record.items() if "responses" not in k and "suggestion" not in k}
        by_user = defaultdict[tuple[str, str], Record](dict)
        for question, value, user, status in _responses(record):
            answers, name = by_user[user, status], ANSWER + question
            if isinstance(value, list) and any(isinstance(part, dict) for part in value):
                unread.add(question)
            else:
                answers[name] = value
                several.update([name] if isinstance(value, list) else [])
                ratings.update([name] if isinstance(value, int | float) else [])
        # A record is completed once enough responses are submitted, so a lone one must be.
        is_certain = len(by_user) == 1 and record.get("status") == "completed"
        for (user, status), answers in by_user.items():
            if not (status or is_certain):
                raise _no_status(table)
            yield shared | {"annotator": user, "response_status": status or "submitted"} | answers
        if not by_user:
            yield shared | {"annotator": "", "response_status": ""}

    table = reshaped(table, rows)
    # Where no span was marked, the response is an empty list.
    spans = {ANSWER + question for question in unread}
    table = replace(table, cells=table.cells.drop(columns=spans, errors="ignore"))
    table = none_ticked(table, several - spans, table.cells.response_status == "submitted")
    return replace(table, ratings=sorted(ratings), unread=sorted(unread))


def _responses(record: Record) -> Iterator[tuple[str, Any, str, str]]:
    """The question, value, user and status of each."""
    for name, cell in record.items():
        if name.startswith("responses."):
            for response in as_list(cell) or []:
                user, status = (as_text(response.get(part)) for part in ("user_id", "status"))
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


def _no_status(table: Table) -> RelookError:
    return RelookError(
        f"{table.title} is an Argilla export that does not say which responses were submitted, so "
        "Relook cannot tell votes from drafts. Export it flattened: save "
        "`dataset.records.to_list(flatten=True)` as JSON, or "
        "`dataset.records.to_datasets()` as Parquet."
    )
