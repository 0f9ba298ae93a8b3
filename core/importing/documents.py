"""JSON and JSONL, read alike: a file is a series of JSON values, whatever its name says."""

import json
import re
from dataclasses import replace
from typing import Any

from relook.core.errors import RelookError
from relook.core.importing.decoding import decode
from relook.core.importing.table import Hints, Table, from_records, too_deep

# Fractions stay as they were typed, since a float would round them.
DECODER = json.JSONDecoder(parse_float=str, strict=False)
SPACE = re.compile(r"\s*")


def read(name: str, content: bytes, hints: Hints) -> list[Table]:
    decoded = decode(name, content, hints.encoding)
    return [replace(_table(name, decoded.text, hints), remarks=[decoded.remark])]


def _table(name: str, text: str, hints: Hints) -> Table:
    try:
        values, lines = _values(text)
        if len(values) == 1 and (records := _records_within(values[0])) is not None:
            return from_records(name, records, range(1, len(records) + 1), "record", hints.votes)
        return from_records(name, values, lines, "line", hints.votes)
    except json.JSONDecodeError as error:
        raise RelookError(
            f"{name} line {error.lineno} is not valid JSON: {error.msg} at column {error.colno}."
        ) from error
    except ValueError as error:
        raise RelookError(
            f"{name} has a number of thousands of digits. Put it in quotes."
        ) from error
    except RecursionError as error:
        raise too_deep(name) from error


def _values(text: str) -> tuple[list[Any], list[int]]:
    values, lines, line, start, end = [], [], 1, 0, 0
    while (gap := SPACE.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        value, end = DECODER.raw_decode(text, start)
        values.append(value)
        lines.append(line)
    return values, lines


def _records_within(value: Any) -> list[Any] | None:
    """The records of a list, of an object keyed by id, or of an object around one list."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if all(isinstance(record, dict) for record in value.values()):
        return [{"id": key} | record for key, record in value.items()]
    # A lone record with a list of votes or spans inside is not a wrapper.
    if value.keys() & {"id", "text", "annotations"}:
        return None
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    # Nor is a lone chat.
    return lists[0] if len(lists) == 1 and lists[0][0].keys() != {"role", "content"} else None
