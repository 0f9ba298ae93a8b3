"""A table whose layout and columns are settled, and its posts and implications."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import pandas as pd

from relook.core.dataset.labels import ABSENT
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import limits
from relook.core.importing.cells import exploded, items
from relook.core.importing.columns import Columns
from relook.core.importing.layout import Layout
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.importing.table import Table

SPLITS = {
    **dict.fromkeys(["train", "trn", "training"], "train"),
    **dict.fromkeys(["dev", "val", "valid", "validation", "development"], "dev"),
    **dict.fromkeys(["test", "tst", "testing"], "test"),
}


def split_in(name: str) -> str:
    words = re.findall(r"[a-z]+", name.lower())
    return next((SPLITS[word] for word in reversed(words) if word in SPLITS), "")


@dataclass
class Sheet:
    """Its rows are numbered from `start`, so that several sheets can be joined."""

    table: Table
    layout: Layout
    columns: Columns
    report: Report
    start: int

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.table.cells.set_axis(range(self.start, self.start + len(self.table.cells)))

    @cached_property
    def lines(self) -> pd.Series:
        return pd.Series(self.table.cells.index, self.cells.index)

    @property
    def stem(self) -> str:
        file = PurePosixPath(self.table.name).stem
        return file if self.table.stands_for_file else self.table.sheet or file

    @property
    def split_in_name(self) -> str:
        return split_in(self.table.sheet) or split_in(self.stem)

    @cached_property
    def void_rows(self) -> pd.Index:
        """Skipped, cancelled and rejected work."""
        void = pd.Series(False, self.cells.index)
        for name, pattern in self.layout.void.items():
            if name in self.cells:
                marks = self.cells[name].str.strip().str.lower()
                void |= marks.isin([mark for mark in marks.unique() if re.fullmatch(pattern, mark)])
        self.note(void.index[void], "no vote, as the work was skipped, cancelled or rejected")
        return void.index[void]

    def is_one_annotators(self, options: Options) -> bool:
        return options.annotator_per_file or self.layout.annotator_per_file

    def place(self, row: int) -> str:
        return self.table.place(self.lines[row])

    def note(self, rows: Iterable[int], reason: str) -> None:
        self.report.note(self.table, self.lines[self.lines.index.isin(rows)], reason)

    def column(self, role: str) -> pd.Series:
        names = self.columns[role]
        return self.cells[names[0]] if names else pd.Series("", self.cells.index, dtype="str")

    def names(self, role: str) -> pd.Series:
        """Ids or annotators, which must have survived any spreadsheet whole."""
        names = self.column(role).str.strip()
        if (rounded := names.str.fullmatch(r"-?\d[.,]\d+[eE]\+\d+")).any():
            row = rounded.idxmax()
            raise RelookError(
                f"{self.place(row)} has the {role} {names[row]!r}: a long number that a "
                "spreadsheet has rounded.",
                Cure(
                    "Use the original file, keep that column as text, or do without", role, "none"
                ),
            )
        names = names.mask(names.str.lower().isin(ABSENT), "")
        if names.str.fullmatch(r"(-?\d+([.,]0{1,2})?)?").all():
            names = names.str.replace(r"[.,]0+$", "", regex=True)
        return names

    def posts(self) -> pd.DataFrame:
        """For each row: id, text, context, split, and whether it is only part of a post."""
        turns = [_tidy(self.cells[name]) for name in self.columns["context"]]
        if len(turns) > 1:
            turns = [(f"{turn.name}: " + turn + "\n").where(turn != "", "") for turn in turns]
            turns = [sum(turns[1:], turns[0]).str.rstrip("\n")]
        split = self.column("split").str.strip().str.lower()
        posts = pd.DataFrame(
            {
                "id": self.names("id"),
                "text": _tidy(self.column("text")),
                "context": turns[0] if turns else self.column("context"),
                "split": split.replace(SPLITS),
                "is_part": self._has_several_rows_a_post(),
            }
        )
        self._check_length(posts.text)
        self._check_length(posts.context)
        return posts

    def implications(self) -> pd.DataFrame:
        columns = [exploded(self.cells[name]) for name in self.columns["implication"]]
        texts = _tidy(pd.concat(columns or [self.column("implication")])).str.strip()
        texts = texts[
            (texts != "") & ~texts.str.lower().isin(ABSENT) & ~texts.index.isin(self.void_rows)
        ]
        self._check_length(texts)
        targets = self.column("target")[texts.index]
        groups = {cell: ", ".join(items(cell)).strip() for cell in targets.unique()}
        authors = self.names("annotator")[texts.index]
        parts = {
            "text": texts,
            "target": targets.map(groups),
            "author": "" if self.columns["votes"] else authors,
        }
        return pd.DataFrame(parts, dtype="str").sort_index(kind="stable")

    def metadata(self) -> pd.DataFrame:
        # A target belongs to an implication, and would be lost on a row that has none.
        spare = self.column("target").ne("") & self.column("implication").eq("")
        cells = self.cells[self.columns.free + (self.columns["target"] if spare.any() else [])]
        return cells.loc[:, (cells != "").any()]

    def _has_several_rows_a_post(self) -> bool:
        """One for each vote or question or, where there are no labels, one for each implication."""
        if self.columns["question_column"]:
            return True
        if not self.columns.of_labels:
            return bool(self.columns["implication"])
        return not self.columns["votes"] and bool((self.column("annotator") != "").any())

    def _check_length(self, texts: pd.Series) -> None:
        if len(long := texts[texts.str.len() > limits.TEXT_LENGTH]):
            raise RelookError(
                f"{self.place(long.index[0])} has a text of {len(long.iloc[0]):,} characters, "
                f"starting {listed(long[:1])}. The limit is {limits.TEXT_LENGTH:,}: shorten it."
            )


def _tidy(texts: pd.Series) -> pd.Series:
    """A post reads the same whichever system saved its line breaks."""
    return texts.str.replace(r"\r\n?", "\n", regex=True).str.replace("\0", "")
