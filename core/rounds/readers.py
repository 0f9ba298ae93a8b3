"""The files that come back from annotators, as one table of answers."""

from dataclasses import replace

import pandas as pd

from relook.core.dataset.corpus import Existing
from relook.core.dataset.questions import NONE
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import follow_ups
from relook.core.importing.cells import key
from relook.core.importing.columns import question_name
from relook.core.importing.follow_ups import Skips
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.opening import Opened, settle
from relook.core.importing.options import Options
from relook.core.importing.proposing import propose
from relook.core.importing.report import Report
from relook.core.importing.sheet import Sheet
from relook.core.rounds.fields import LONE, Field

WRITTEN = ("answer.implication", "Answer.implication", "user_input")
SETTINGS = ("id", "annotator", "label", "map", "annotator-per-file")  # of an import's
ONE_QUESTION = ("doccano", "Prodigy")
MOST_PLACES = 4


def read_answers(
    files: list[Opened], options: Options, fields: list[Field], lone: Field | None, sent: set[str]
) -> pd.DataFrame:
    """A row for each vote or blank: file, id, given (the annotator), question_id, label,
    implication and void.

    A file that names none of the `fields` answers `lone`, which is None if that is unclear.
    """
    opened = [_without(sent, one, options) for one in files]
    # A round's own workbook keeps its drop-down's choices in a sheet.
    opened = [one for one in opened if (one.table.sheet, one.table.cells.shape[1]) != ("Labels", 1)]
    is_told = len(fields) == 1 or options.columns.keys() & {"label", "votes", "counts"}
    named = [{} if is_told else _columns(one, fields) for one in opened]
    tables = []
    for field in fields:
        if own := [
            _only(one, its, field)
            for one, its in zip(opened, named, strict=True)
            if field.name in its
        ]:
            tables.append(
                _read(own, replace(options, columns=options.columns | {"label": LONE}), field)
            )
    # A workbook's other sheets are notes, once one of them names the questions.
    books = {one.table.name for one, its in zip(opened, named, strict=True) if its}
    if rest := [one for one in opened if one.table.name not in books]:
        if not lone:
            raise RelookError(
                f"{rest[0].table.title} does not say which question it answers.",
                Cure("Name its round", "round", "N"),
            )
        tables.append(_read(rest, options, lone))
    return pd.concat(tables, ignore_index=True)


def with_skips(rows: pd.DataFrame, fields: list[Field], skips: Skips) -> pd.DataFrame:
    """A follow-up that was left empty, as it does not apply, is answered “none of these”."""
    open_to_none = {one.question.name for one in fields if one.takes_none}
    cells = rows.assign(
        sitting=rows.groupby(["id", "given"], dropna=False).ngroup(),
        name=rows.question_id.map({one.question.id: one.question.name for one in fields}),
    )
    answers = cells.drop_duplicates(["sitting", "name"], keep="last")
    answers = answers.pivot(index="sitting", columns="name", values="label")
    rows = rows.copy()
    for name, sittings in follow_ups.skipped(answers, skips).items():
        if name in open_to_none:
            rows.loc[(cells.name == name) & cells.sitting.isin(sittings), "label"] = NONE
    return rows


def _columns(one: Opened, fields: list[Field]) -> dict[str, str]:
    """The column of each field that the file has. A tool's answer outranks its task's field."""
    names = sorted(one.table.cells.columns, key=lambda name: name != question_name(name))
    by_key = {
        key(question_name(name)): name for name in names if one.layout.name not in ONE_QUESTION
    }
    return {field.name: by_key[key(field.name)] for field in fields if key(field.name) in by_key}


def _only(one: Opened, columns: dict[str, str], field: Field) -> Opened:
    cells = one.table.cells
    own = cells.drop(columns=[*columns.values(), LONE, f"answer.{LONE}"], errors="ignore")
    own[LONE] = cells[columns[field.name]]
    return replace(one, table=replace(one.table, cells=own))


def _read(opened: list[Opened], options: Options, field: Field) -> pd.DataFrame:
    question, labels = field.question, field.labels
    id_column = options.columns.get("id", "post_id")
    answered = [one.table for one in opened if one.table.sheet and id_column in [*one.table.cells]]
    # Every sheet with ids holds answers, such as one for each annotator.
    if len(answered) > len({table.name for table in answered}):
        options = replace(options, sheets=[table.sheet for table in answered])
        opened = [one for one in opened if one.table.sheet in ("", *options.sheets)]
    if all("post_id" in one.table.cells for one in opened):
        options = replace(options, columns={"id": "post_id"} | options.columns)
    report, known = Report(), Existing(questions={question: labels})
    if not any(propose(one.table, one.layout, options)["id"] for one in opened):
        table = opened[0].table
        raise RelookError(
            f"{table.title} has no column {id_column!r}, by which answers are matched. Its columns "
            f"are {listed(table.cells.columns, 20)}.",
            Cure("Name the column of ids", "id", "COL"),
        )
    try:
        sheets = settle(opened, options, None, report)
        joined = JoinedSheets.of(sheets, replace(options, question=question.name), report, known)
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
            f"Some answers, as in {joined.sheets[nameless.file.iloc[0]].place(nameless.index[0])}, "
            "name no annotator, so a second import could not tell them from new ones.",
            Cure("Fill in an `annotator` column, or name one", "annotator", "COL"),
            Cure("name them after the files", "annotator-per-file"),
        )
    _refuse_strange_labels(rows[voted], joined.sheets, field)
    void = [row for sheet in joined.sheets for row in sheet.void_rows]
    written = joined.implications.text[~joined.implications.index.duplicated()]
    rows = rows.assign(void=rows.index.isin(void), implication=written.reindex(rows.index).array)
    files = rows.file.map(dict(enumerate(sheet.table.title for sheet in joined.sheets)))
    return rows.assign(file=files, question_id=question.id)[rows.id != ""]


def _refuse_strange_labels(votes: pd.DataFrame, sheets: list[Sheet], field: Field) -> None:
    strange = {
        label: sorted(unknown)
        for label in votes.label.unique()
        if (unknown := set(field.question.labels_in([label])) - set(field.labels))
    }
    if len(bad := votes[votes.label.isin(strange)]):
        first, *others = (
            f"{sheets[file].place(row)} has the label {listed(strange[label])}"
            for row, file, label in bad[["file", "label"]].head(MOST_PLACES).itertuples()
        )
        others += [f"there are {len(bad) - MOST_PLACES:,} more"] * (len(bad) > MOST_PLACES)
        whose = "the dataset" if field.name == LONE else repr(field.question.name)
        also = f" Likewise, {'; '.join(others)}." * bool(others)
        raise RelookError(
            f"{first}, but {whose} has {listed(field.labels)}.{also}",
            Cure(
                "Correct the file, or rename the label (to nothing, for a skip)", "map", "FROM=TO"
            ),
        )


def _without(sent: set[str], one: Opened, options: Options) -> Opened:
    """A tool or a spreadsheet may have changed the text, and what went out is no answer."""

    def less(names: set[str]) -> Opened:
        own = cells.drop(columns=[*sent, *names], errors="ignore")
        own = own.rename(columns=dict.fromkeys(WRITTEN, "implication"))
        return replace(one, table=replace(one.table, cells=own))

    cells, blank = one.table.cells, set[str]()
    if "votes_wanted" in cells and not one.table.sheet:
        # A program may leave a CSV's blanks alone, and add columns of its own.
        blank = {name for name in cells.filter([LONE, "annotator"]) if (cells[name] == "").all()}
    if LONE in blank and not propose(less(blank).table, one.layout, options).of_labels:
        blank.remove(LONE)  # it has none, so the sheet is merely untouched
    return less(blank)
