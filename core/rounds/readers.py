"""The files that come back from annotators, as one table of answers."""

from dataclasses import replace

import pandas as pd

from relook.core.dataset.labels import one_spelling
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.opening import Opened, settle
from relook.core.importing.options import Options
from relook.core.importing.proposing import propose
from relook.core.importing.report import Report

WRITTEN = ("answer.implication", "Answer.implication", "user_input")
SETTINGS = ("id", "annotator", "label", "map", "annotator-per-file")  # of an import's


def read_answers(
    files: list[Opened], options: Options, labels: list[str], sent: set[str]
) -> pd.DataFrame:
    """id, given (the annotator), label, implication and void, for each vote or empty row."""
    opened = [_without(sent, one) for one in files]
    # A round's own workbook keeps its drop-down's choices in a sheet.
    opened = [one for one in opened if (one.table.sheet, one.table.cells.shape[1]) != ("Labels", 1)]
    id_column = options.columns.get("id", "post_id")
    answered = [one.table for one in opened if one.table.sheet and id_column in [*one.table.cells]]
    # Every sheet with ids holds answers, such as one for each annotator.
    if len(answered) > len({table.name for table in answered}):
        options = replace(options, sheets=[table.sheet for table in answered])
        opened = [one for one in opened if one.table.sheet in ("", *options.sheets)]
    if all("post_id" in one.table.cells for one in opened):
        options = replace(options, columns={"id": "post_id"} | options.columns)
    report = Report()
    if not any(propose(one.table, one.layout, options)["id"] for one in opened):
        table = opened[0].table
        raise RelookError(
            f"{table.title} has no column {id_column!r}, by which answers are matched. Its columns "
            f"are {listed(table.cells.columns, 20)}.",
            Cure("Name the column of ids", "id", "COL"),
        )
    try:
        joined = JoinedSheets.of(settle(opened, options, None, report), options, report)
    except RelookError as error:
        cures = [cure for cure in error.cures if cure.setting in SETTINGS and cure.value != "none"]
        raise RelookError(error.cause, *cures) from error
    rows = joined.rows[["id", "file"]].join(joined.votes[["annotator", "label"]])
    named = pd.concat([sheet.names("annotator") for sheet in joined.sheets])
    rows = rows.assign(given=rows.annotator.fillna(named), label=rows.label.fillna(""))
    for number, sheet in enumerate(joined.sheets):
        if sheet.is_one_annotators(options):
            theirs = (rows.file == number) & (rows.given == "") & (rows.label != "")
            if theirs.any() and [other.stem for other in joined.sheets].count(sheet.stem) > 1:
                raise RelookError(
                    f"Several files are named {sheet.stem!r}. Name each after its annotator."
                )
            rows["given"] = rows.given.mask(theirs, sheet.stem)
        if not (sheet.columns.of_labels or sheet.layout.is_tool):
            raise RelookError(
                f"{sheet.table.title} has no labels.", Cure("Name them", "label", "COL")
            )
    voted = rows.label != ""
    if len(nameless := rows[voted & (rows.given == "")]):
        raise RelookError(
            f"{joined.sheets[nameless.file.iloc[0]].table.title}: some answers, as on post "
            f"{nameless.id.iloc[0]!r}, name no annotator, so a second import could not tell them "
            "from new ones.",
            Cure("Fill in an `annotator` column, or name one", "annotator", "COL"),
            Cure("name them after the files", "annotator-per-file"),
        )
    rows["label"] = one_spelling(rows.label, labels)
    if strange := sorted(set(rows.label[voted]) - set(labels)):
        raise RelookError(
            f"The answers have the label {listed(strange)}, but the dataset has {listed(labels)}.",
            Cure("Rename it, or make it a skip by giving no new name,", "map", "FROM=TO"),
        )
    void = [row for sheet in joined.sheets for row in sheet.void_rows]
    written = joined.implications.text[~joined.implications.index.duplicated()]
    rows = rows.assign(void=rows.index.isin(void), implication=written.reindex(rows.index).array)
    return rows[rows.id != ""].reset_index(drop=True)


def _without(sent: set[str], one: Opened) -> Opened:
    """A tool or a spreadsheet may have changed the text, and what went out is no answer."""
    cells = one.table.cells.drop(columns=list(sent), errors="ignore")
    cells = cells.rename(columns=dict.fromkeys(WRITTEN, "implication"))
    return replace(one, table=replace(one.table, cells=cells))
