"""A table's answers as they were written, from whichever of the layouts it uses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import limits, ticks
from relook.core.importing.cells import exploded, key
from relook.core.importing.columns import question_name
from relook.core.importing.options import LABEL_ROLES
from relook.core.importing.several import as_lists
from relook.core.importing.sheet import Sheet

SEPARATORS = ",;|"
LISTING = rf"[\[{SEPARATORS}]"


@dataclass(eq=False)
class Answers:
    """What one sheet says to one question."""

    sheet: Sheet
    name: str  # of the question, as the file has it; columns of votes or counts give none
    columns: list[str]
    votes: pd.DataFrame  # annotator and raw, under the position of each one's row
    rows: pd.Index  # that should hold an answer

    @property
    def source(self) -> str:
        return self.name or " + ".join(self.columns)

    @property
    def layout_mapping(self) -> dict[str, str]:
        """A layout's labels apply only to the columns that it expects them in."""
        layout = self.sheet.layout
        expected = ",".join(layout.columns.get(role, "") for role in LABEL_ROLES).split(",")
        return layout.mapping if set(map(key, self.columns)) <= set(map(key, expected)) else {}


def read_answers(sheet: Sheet) -> list[Answers]:
    columns, rows = sheet.columns, sheet.cells.index.difference(sheet.void_rows)
    _check_annotators(sheet)
    found = [(question_name(n), [n], _from_column(sheet, n)) for n in columns["label"]]
    if columns["counts"]:
        found = [("", columns["counts"], _from_counts(sheet))]
    elif len(columns["votes"]) == 1 and sheet.column("votes").str.contains(LISTING).any():
        found = [("", columns["votes"], _from_lists(sheet))]
    elif columns["votes"]:
        found = [("", columns["votes"], _from_columns(sheet))]
    every = [
        Answers(sheet, name, names, _counting(votes, rows), rows) for name, names, votes in found
    ]
    return _by_question(every) if every and columns["question_column"] else every


def _counting(votes: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    return votes[votes.index.isin(rows)].sort_index(kind="stable").astype("str")


def _check_annotators(sheet: Sheet) -> None:
    names, votes = sheet.columns["annotator"], sheet.columns["votes"]
    if len(names) > 1 and len(names) != len(votes):
        raise RelookError(
            f"{sheet.table.title}: {listed(names)} name annotators, but there are not as many "
            "columns of votes.",
            Cure("Name one for each, in the same order,", "votes", "COL,COL"),
            Cure("choose one column of names", "annotator", "COL"),
        )


def _by_question(every: list[Answers]) -> list[Answers]:
    """Each row answers the question that a column names."""
    whole, sheet = every[0], every[0].sheet
    if len(every) > 1:
        raise RelookError(
            f"{sheet.table.title} names each row's question, so it can have only one column of "
            "answers.",
            Cure("Choose one", "label", "COL"),
            Cure("do without that column", "question-column", "none"),
        )
    names = sheet.column("question_column")[whole.rows].str.strip()
    answered = whole.votes.index[whole.votes.raw.str.strip() != ""]
    if len(stray := answered.intersection(names.index[names == ""])):
        raise RelookError(
            f"{sheet.place(stray[0])} has an answer, but no question under {names.name!r}. "
            "Fill it in."
        )
    spellings = {key(name): name for name in names[names != ""].unique()[::-1]}
    if len(spellings) > limits.LABELS:
        raise RelookError(
            f"{names.name!r} in {sheet.table.title} names {len(spellings):,} questions, and the "
            f"limit is {limits.LABELS}.",
            Cure("Choose another column", "question-column", "COL"),
        )
    names = names.map({name: spellings.get(key(name)) for name in names.unique()})
    return [
        Answers(sheet, str(name), whole.columns, _counting(whole.votes, rows.index), rows.index)
        for name, rows in names.groupby(names, sort=False)
    ]


def _from_column(sheet: Sheet, name: str) -> pd.DataFrame:
    if name in sheet.cells:
        raw = as_lists(sheet.cells[name])
    else:
        raw = ticks.ticked(sheet.table, sheet.columns.groups[name]).set_axis(sheet.cells.index)
    return pd.DataFrame({"annotator": sheet.names("annotator"), "raw": raw})


def _from_columns(sheet: Sheet) -> pd.DataFrame:
    names, voters = sheet.columns["votes"], sheet.columns["annotator"]
    who = [sheet.cells[n].str.strip() for n in voters] if len(voters) == len(names) else names
    pairs = zip(who, names, strict=True)
    return pd.concat(pd.DataFrame({"annotator": a, "raw": sheet.cells[n]}) for a, n in pairs)


def _from_counts(sheet: Sheet) -> pd.DataFrame:
    who, parts, total = sheet.names("annotator"), [], 0.0
    for name in sheet.columns["counts"]:
        written = (
            sheet.cells[name].str.strip().str.lower().replace({"": "0", "true": "1", "false": "0"})
        )
        whole = written.str.fullmatch(r"\d{1,7}([.,]0{1,2})?")
        if not whole.all():
            row = whole.idxmin()
            raise RelookError(
                f"{sheet.place(row)} has {listed([sheet.cells[name][row]])} under {name!r}, but "
                "counts must be whole numbers.",
                Cure("Name a column of shares or ratings", "label", "COL"),
            )
        counts = written.str.extract(r"(\d+)", expand=False).astype(int)
        if (total := total + counts.sum()) > limits.ROWS:
            raise RelookError(
                f"{sheet.table.title} counts more than {limits.ROWS:,} votes, which is the limit."
            )
        rows = np.repeat(sheet.cells.index, counts)
        parts.append(pd.DataFrame({"annotator": who[rows], "raw": name}))
    votes = pd.concat(parts)
    if len(doubled := votes.index[votes.index.duplicated() & (votes.annotator != "")]):
        raise RelookError(
            f"{sheet.place(doubled[0])} counts several votes for one annotator.",
            Cure(
                "Leave out the columns that are not meant, or drop the names", "annotator", "none"
            ),
        )
    return votes


def _from_lists(sheet: Sheet) -> pd.DataFrame:
    labels = exploded(as_lists(sheet.column("votes")), SEPARATORS)
    if not sheet.columns["annotator"]:
        return pd.DataFrame({"annotator": "", "raw": labels})
    names = exploded(as_lists(sheet.column("annotator")), SEPARATORS).str.strip()
    lengths = (column.index.value_counts() for column in (labels, names))
    if len(uneven := (gap := pd.Series.sub(*lengths, fill_value=0)).index[gap != 0]):
        raise RelookError(
            f"{sheet.place(uneven.min())} lists a different number of votes and of annotators.",
            Cure("Mend it, or drop the names", "annotator", "none"),
        )
    return pd.DataFrame({"annotator": names.to_numpy(), "raw": labels.to_numpy()}, labels.index)
