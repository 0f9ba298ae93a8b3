"""A second opinion from the user's file or data frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from relook.core.dataset.labels import ABSENT, label_key
from relook.core.dataset.opinion import CHANCE, KEYS, SWAPPED, Subject
from relook.core.errors import RelookError, counted, listed
from relook.core.importing.files import Source, read_tables
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.importing.table import Hints, Table
from relook.core.store import datasets
from relook.core.store.datasets import Dataset

IDS = ("id", "post_id")
WANTED = {*IDS, "verdict", "implication", "fits", "reason", "rewrite"}
PAIRS = {"implication", "fits"}
FORMAT = (
    "An opinion has the column id, and then chance_of_LABEL columns or verdict. For implications "
    "it has id, implication and fits."
)
LONGEST_TEXT = 1_000  # of a reason or a rewrite


@dataclass
class Sheet:
    table: Table
    cells: pd.DataFrame  # its rows that are still in, under plain column names
    report: Report

    def leave_out(self, rows: pd.Series, reason: str) -> None:
        self.report.note(self.table, rows.index[rows], f"left out, as {reason}")
        self.cells = self.cells.drop(rows.index[rows])

    def refuse(self, rows: pd.Series, fault: str) -> NoReturn:
        raise RelookError(f"{self.table.place(rows.idxmax())} {fault}")

    def shares(self, column: str) -> pd.Series:
        """NaN where a cell is empty. A spreadsheet may have written 0,5 or 50%."""
        texts = self.cells[column].str.replace(",", ".")
        numbers = pd.to_numeric(texts.str.rstrip("% "), errors="coerce")
        numbers = numbers.mask(texts.str.endswith("%"), numbers / 100)
        if (wrong := (texts != "") & ~numbers.between(0, 1 + 1e-6)).any():
            value = self.cells[column][wrong].iloc[0]
            self.refuse(wrong, f"has {value!r} as its {column}, which must lie from 0 to 1.")
        return numbers.clip(upper=1).astype(float)

    def text(self, column: str) -> pd.Series:
        return self.cells.get(column, pd.Series("", self.cells.index)).str[:LONGEST_TEXT]


def read(
    dataset: Dataset, given: Sequence[Source], encoding: str | None = None
) -> tuple[Subject, pd.DataFrame, Report]:
    """Its rows are those of an `Opinion`. Nothing is stored."""
    report = Report()
    tables = [
        table
        for source in given
        for table in read_tables(
            source, Hints(WANTED, encoding=Options(encoding=encoding).encoding)
        )
    ]
    if not (sheets := [_sheet(table, report) for table in tables if len(table.cells)]):
        raise RelookError(f"There are no rows. {FORMAT}")
    subjects = {Subject.IMPLICATIONS if {*s.cells} >= PAIRS else Subject.LABELS for s in sheets}
    if len(subjects) != 1:
        raise RelookError("Add an opinion on labels and one on implications one after the other.")
    (subject,) = subjects
    parts = []
    for sheet in sheets:
        known = datasets.known_keys(dataset, sheet.cells.id.unique().tolist())
        if not known:
            raise RelookError(
                f"{sheet.table.title} has no id of a post in {dataset.name!r}. It has ids such as "
                f"{listed(sheet.cells.id.unique()[:3])}."
            )
        sheet.leave_out(~sheet.cells.id.isin(list(known)), "the dataset has no post with this id")
        sheet.cells["post_id"] = sheet.cells.id.map(known).astype("int64")
        part = (_on_labels if subject == Subject.LABELS else _on_implications)(sheet, dataset)
        parts.append(part.assign(post_id=sheet.cells.post_id, reason=sheet.text("reason")))
    rows = pd.concat(parts, keys=range(len(parts)))
    rows = rows[~rows.drop(columns="reason").duplicated()]
    if (again := rows.duplicated(KEYS[subject])).any():
        number, line = again.idxmax()
        raise RelookError(
            f"{sheets[number].table.place(line)} contradicts an earlier row for its id."
        )
    if rows.empty:
        raise RelookError(f"No row gives an opinion. {report.notes[0]}.")
    report.remarks.append(f"It covers {counted(rows.post_id.nunique(), 'post')}.")
    return subject, rows.reset_index(drop=True), report


def _sheet(table: Table, report: Report) -> Sheet:
    def plain(name: str) -> str:
        key = label_key(name)
        return CHANCE + key[len(CHANCE) :] if key.replace(" ", "_").startswith(CHANCE) else key

    cells = table.cells.rename(columns=plain)
    cells = cells.loc[:, ~cells.columns.duplicated()]
    cells = cells if "id" in cells else cells.rename(columns={"post_id": "id"})
    columns = [name for name in cells if name in WANTED or name.startswith(CHANCE)]
    has_chances = any(name.startswith(CHANCE) for name in columns)
    if "id" not in cells or not (has_chances or "verdict" in cells or {*cells} >= PAIRS):
        raise RelookError(
            f"{table.title} has the columns {listed(table.cells.columns, 20)}. {FORMAT}"
        )
    cells = cells[columns].apply(lambda column: column.str.strip())
    for name in {*columns} - {"id", "implication", "verdict"}:
        cells[name] = cells[name].mask(cells[name].str.lower().isin([*ABSENT, "na"]), "")
    return Sheet(table, cells, report)


def _on_labels(sheet: Sheet, dataset: Dataset) -> pd.DataFrame:
    labels = datasets.labels(dataset)
    by_key = {label_key(label): label for label in labels}
    named = {name: name[len(CHANCE) :] for name in sheet.cells if name.startswith(CHANCE)}
    if len(labels) < 2:
        raise RelookError(
            f"An opinion needs a dataset with two labels or more. It has {len(labels)}."
        )
    if not named:
        return _verdicts(sheet, by_key).add_prefix(CHANCE)
    unknown = [name for name, label in named.items() if label_key(label) not in by_key]
    if unknown or len(named) < len(labels) - 1:
        problem = f"the column {listed(unknown)}" if unknown else f"only {listed(named)}"
        raise RelookError(
            f"{sheet.table.title} has {problem}, but the labels are {listed(labels)}. Give a "
            f"column {CHANCE}LABEL for each, or for all but one."
        )
    sheet.leave_out((sheet.cells[list(named)] == "").all(axis=1), "it gives no chance")
    chances = pd.DataFrame({by_key[label_key(n)]: sheet.shares(name) for name, n in named.items()})
    chances = chances.reindex(columns=labels)
    rest, blanks = 1 - chances.sum(axis=1), chances.isna().sum(axis=1)
    if (wrong := (blanks > 0) & (rest < -0.02)).any():
        sheet.refuse(wrong, "has chances that add up to more than 1.")
    chances = chances.mask(chances.isna(), rest.clip(lower=0) / np.maximum(blanks, 1), axis=0)
    if (wrong := chances.sum(axis=1) == 0).any():
        sheet.refuse(wrong, "gives every label a chance of 0.")
    return chances.div(chances.sum(axis=1), axis=0).astype("float32").add_prefix(CHANCE)


def _verdicts(sheet: Sheet, by_key: dict[str, str]) -> pd.DataFrame:
    keys = sheet.cells.verdict.map({v: label_key(v) for v in sheet.cells.verdict.unique()})
    sheet.leave_out(keys.isin(list({"", *ABSENT} - {*by_key})), "it has no verdict")
    keys = keys[sheet.cells.index]
    if (wrong := ~keys.isin(list(by_key))).any():
        verdict = sheet.cells.verdict[wrong].iloc[0]
        sheet.refuse(
            wrong, f"has the verdict {verdict!r}, but the labels are {listed(by_key.values())}."
        )
    return pd.DataFrame({label: keys == key for key, label in by_key.items()}, dtype="float32")


def _on_implications(sheet: Sheet, dataset: Dataset) -> pd.DataFrame:
    """Another post's implication makes a swapped pair, which shows how far to trust the rest."""

    def key(texts: pd.Series) -> pd.Series:
        return texts.str.split().str.join(" ").str.casefold()

    sheet.leave_out(sheet.cells.fits == "", "it does not say how well the implication fits")
    stored = datasets.load(dataset).implications.reset_index()
    wordings = pd.concat([stored.assign(wording=stored[name]) for name in ("text", "imported")])
    wordings = wordings.assign(key=key(wordings.wording.astype("str")))
    sheet.leave_out(
        ~key(sheet.cells.implication).isin(wordings.key), "no post has this implication"
    )
    own = wordings.drop_duplicates(["post_id", "key"]).set_index(["post_id", "key"])
    asked = pd.MultiIndex.from_arrays([sheet.cells.post_id, key(sheet.cells.implication)])
    own = own.reindex(asked).set_axis(sheet.cells.index)
    if swapped := own.implication_id.isna().sum():
        pairs = counted(swapped, "row")
        sheet.report.remarks.append(f"It has {pairs} with another post's implication, as a check.")
    return pd.DataFrame(
        {
            "implication_id": own.implication_id.fillna(SWAPPED).astype("int64"),
            "wording": own.wording.fillna(sheet.cells.implication).astype("str"),
            "fits": sheet.shares("fits"),
            "rewrite": sheet.text("rewrite"),
        }
    )
