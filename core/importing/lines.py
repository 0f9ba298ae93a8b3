"""Text files without columns: fastText's labelled lines, and a text or a label on each line."""

import re
from dataclasses import replace

from relook.core.importing.table import Table, from_records

FASTTEXT = re.compile(r"\s*__label__([^\s,]+)[\s,]*")
LEADING_LABELS = re.compile(f"(?:{FASTTEXT.pattern})*")


def numbered(text: str) -> dict[int, str]:
    return {n: line for n, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()}


def fasttext(name: str, text: str) -> Table:
    lines, records = numbered(text), []
    for line in lines.values():
        words = LEADING_LABELS.sub("", line, count=1)
        labels = FASTTEXT.findall(line.removesuffix(words))
        records.append({"text": words, "label": labels if len(labels) > 1 else "".join(labels)})
    table = from_records(name, records, list(lines), "line")
    return replace(table, remarks=["each line is fastText's: its labels, then its text"])
