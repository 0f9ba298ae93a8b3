"""Whether rows that would be merged are in truth about different posts or questions."""

import re
from itertools import combinations

import pandas as pd

from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.importing.cells import key
from relook.core.importing.limits import FEW_VALUES
from relook.core.importing.proposing import BOOKKEEPING
from relook.core.importing.sheet import Sheet

VOTE = ["key", "question", "annotator"]
MANY = 0.1  # of a file's votes; a few repeats are what annotators do
TIME = r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{2,4}|1\d{9}(\d{3})?(\.\d+)?$"
ASKING = ("question", "aspect", "dimension", "criterion", "attribute")  # as columns' names
CURES = (
    Cure("If they are different posts, name the column that tells them apart", "id", "COL"),
    Cure("If they answer different questions, name that column", "question-column", "COL"),
    Cure("If an annotator's last row is to count, say so", "merge-repeats"),
)


def refuse_merging(sheets: list[Sheet], votes: pd.DataFrame, files: pd.Series) -> None:
    """`votes` have their post's key, and `files` gives each row's sheet."""
    for number, own in votes.groupby(files[votes.index].to_numpy()):
        sheet = sheets[number]
        # A published set's repeats are known.
        if sheet.layout.is_tool or not sheet.layout.signature:
            _refuse_repeats(sheet, own[own.annotator != ""])
            _refuse_mixed_questions(sheet, own[own.annotator == ""])
    if len(sheets) > 1 and votes.source.nunique() > 1:
        _refuse_rival_columns(votes[votes.annotator != ""])


def _refuse_repeats(sheet: Sheet, votes: pd.DataFrame) -> None:
    if (merged := votes.duplicated(VOTE)).sum() < max(2, MANY * len(votes)):
        return
    differing = merged & ~votes.duplicated([*VOTE, "label"])
    if sheet.columns["implication"]:  # a vote recurs for each
        merged = differing
    free = {name: sheet.cells[name] for name in sheet.columns.free}
    times = [n for n, cells in free.items() if key(n) in BOOKKEEPING or _are_times(cells)]
    telling = [
        name
        for name, cells in free.items()
        if name not in times
        and not (cells.is_unique and (times or not differing.any()))
        and _left_by(cells, votes, VOTE)[merged.to_numpy()].mean() <= 0.1
    ]
    is_unexplained = differing.sum() >= max(3, 2 * MANY * len(votes)) and not times
    if is_unexplained or (telling and merged.sum() >= max(2, MANY * len(votes))):
        rows = votes.index[merged].unique()
        apart = f" They differ in {listed(telling)}." * bool(telling)
        raise RelookError(
            f"{sheet.table.title} has {counted(len(rows), 'row')}, such as {sheet.table.unit} "
            f"{sheet.lines[rows[0]]}, that would replace the same annotator's earlier row on the "
            f"same post.{apart}",
            *CURES,
        )


def _refuse_mixed_questions(sheet: Sheet, votes: pd.DataFrame) -> None:
    """Rows that name nobody all count, so other questions' answers would be further votes."""
    if sheet.columns["counts"] or sheet.columns["question_column"] or votes.empty:
        return
    rows = votes[~votes.index.duplicated()]
    if rows.duplicated("key").mean() < MANY:
        return
    for name in sheet.columns.free:
        cells = sheet.cells[name]
        if cells.nunique() > FEW_VALUES or _left_by(cells, rows, ["key"]).mean() > MANY:
            continue
        groups = rows.label.groupby(cells[rows.index])
        labels = [set(found) for _, found in groups if found.nunique() > 1]
        if key(name) in ASKING or any(a.isdisjoint(b) for a, b in combinations(labels, 2)):
            raise RelookError(
                f"{sheet.table.title} has a row for each value of {name!r}, so a post's rows "
                "may answer different questions.",
                Cure("If they do, name that column", "question-column", "COL"),
                Cure("If they are votes on one question, say so", "merge-repeats"),
            )


def _refuse_rival_columns(votes: pd.DataFrame) -> None:
    votes = votes.drop_duplicates([*VOTE, "source"], keep="last")
    differing = votes.duplicated(VOTE) & ~votes.duplicated([*VOTE, "label"])
    if differing.sum() >= max(2, MANY * votes.duplicated(VOTE).sum()):
        names = votes.source[votes.duplicated(VOTE, keep=False)].unique()
        raise RelookError(
            f"The same annotators answer differently under {listed(names)}, and one would "
            "replace the other.",
            Cure("If those are different questions, name each", "label", "COL"),
            Cure("If the last file is to count, say so", "merge-repeats"),
        )


def _left_by(cells: pd.Series, votes: pd.DataFrame, same: list[str]) -> pd.Series:
    """The votes that still repeat another once this column tells rows apart."""
    return votes[same].assign(cell=cells[votes.index].array).duplicated()


def _are_times(cells: pd.Series) -> bool:
    values = cells[cells != ""][:100]
    return len(values) > 0 and all(re.match(TIME, value) for value in values)
