"""Text files without columns: fastText's labelled lines, and a text or a label on each line."""

import re
from dataclasses import replace

import pandas as pd

from relook.core.errors import Cure, RelookError
from relook.core.importing.table import Hints, Table, from_records

FASTTEXT = re.compile(r"\s*__label__([^\s,]+)[\s,]*")
LEADING_LABELS = re.compile(f"(?:{FASTTEXT.pattern})*")
TEXTS = re.compile(r"(?i)(text|sentence|post|tweet)s?(?=\.txt$)")
LABELS = re.compile(r"(?i)labels?(?=\.txt$)")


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


def one_column(name: str, text: str) -> Table:
    cells = pd.DataFrame({"1": pd.Series(numbered(text), dtype="str")})
    return Table(name, cells, is_list=True, remarks=["each line is one cell"])


def pair_lists(tables: list[Table], hints: Hints) -> list[Table]:
    """X_text.txt and X_labels.txt belong together, line for line."""
    lists = {table.name: table for table in tables if table.is_list}
    labels = {LABELS.sub("*", name): table for name, table in lists.items() if LABELS.search(name)}
    paired: dict[str, Table | None] = {}
    for name, texts in lists.items():
        if TEXTS.search(name) and (own := labels.get(TEXTS.sub("*", name))):
            paired |= {name: _side_by_side(texts, own), own.name: None}
    alone = [name for name in lists if name not in paired]
    if alone and hints.header_row != 0:
        raise RelookError(
            f"{alone[0]} seems to be a list, with one text or label on each line and no header. "
            "Lists of texts and of labels are read together if they are named like "
            "train_text.txt and train_labels.txt.",
            Cure("Read it alone, as a column named 1,", "no-header"),
            Cure("If it has a header, say where", "header-row", "N"),
        )
    return [kept for table in tables if (kept := paired.get(table.name, table))]


def _side_by_side(texts: Table, labels: Table) -> Table:
    if (ends := texts.cells.index[-1]) != labels.cells.index[-1]:
        raise RelookError(
            f"{texts.name} and {labels.name} pair up line for line, but have {ends:,} and "
            f"{labels.cells.index[-1]:,} lines. Mend the one that has gained or lost some."
        )
    cells = pd.DataFrame({"text": texts.cells["1"], "label": labels.cells["1"]}).fillna("")
    remarks = [*texts.remarks, f"its labels are the lines of {labels.name}"]
    return replace(texts, cells=cells, remarks=remarks)
