"""Reading a file or a data frame into tables."""

import csv
import io
import json
from pathlib import Path

import chardet
import pandas as pd

from relook.core import spreadsheets
from relook.core.errors import RelookError
from relook.core.importing.table import Table, as_text, from_records

Source = str | Path | pd.DataFrame
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_tables(source: Source) -> list[Table]:
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).map(as_text).astype("str").rename(columns=str)
        return [Table("The data frame", cells.set_axis(range(1, len(cells) + 1)), "row")]
    path = Path(source)
    readers = {".csv": _delimited, ".tsv": _delimited, ".jsonl": _json_lines, ".json": _json}
    if path.suffix.lower() not in readers:
        raise RelookError(f"{path.name} is not a CSV, TSV, JSON or JSONL file.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise RelookError(f"Cannot read {path}: {error.strerror}.") from error
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    return [readers[path.suffix.lower()](path.name, data.decode(found["encoding"] or "utf-8"))]


def _delimited(name: str, text: str) -> Table:
    delimiter = "\t" if name.lower().endswith(".tsv") else ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = {reader.line_num: row for row in reader if any(row)}
    if not rows:
        raise RelookError(f"{name} is empty.")
    header = rows.pop(next(iter(rows)))
    cells = pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype="str")
    return Table(name, spreadsheets.unguard(cells.fillna("")))


def _json_lines(name: str, text: str) -> Table:
    lines = {n: json.loads(line) for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    return from_records(name, list(lines.values()), list(lines), "line")


def _json(name: str, text: str) -> Table:
    content = json.loads(text)
    if isinstance(content, dict):
        content = [{"id": key} | record for key, record in content.items()]
    return from_records(name, content, range(1, len(content) + 1), "record")
