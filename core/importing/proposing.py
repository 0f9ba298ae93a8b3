"""Proposing a table's columns, and doubting the guesses that its content speaks against."""

import re

import pandas as pd

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.cells import key
from relook.core.importing.columns import NAMES, QUESTION, Columns
from relook.core.importing.layout import Layout
from relook.core.importing.options import LABEL_ROLES, Options
from relook.core.importing.table import Table

VOTER = r"(annotator|ann|rater|coder|worker|judge|vote)(\d+|[a-e])"
BOOKKEEPING = {"annotationid", "createdat", "updatedat", "leadtime", "wascancelled", "agreement"}
VAGUE = ("rating", "category")  # as often about the post as they are its label


def propose(table: Table, layout: Layout, options: Options) -> Columns:
    columns = Columns(table)
    for role, value in options.columns.items():
        columns.assign(role, value)
    own_labels = any(role in columns.roles for role in LABEL_ROLES)
    own_labels &= columns["votes"] != [layout.columns.get("votes")]
    for role, value in layout.columns.items():
        # A layout's list of annotators belongs with its list of votes.
        of_labels = role in LABEL_ROLES or (role == "annotator" and "votes" in layout.columns)
        if role not in columns.roles and not (own_labels and of_labels):
            columns.assign(role, value)

    if layout.is_tool and "id" not in columns.roles and (ours := columns.named("postid")):
        columns.roles["id"] = ours[:1]
    for role in ("id", "text", "annotator", "implication", "context", "split"):
        columns.guess(role)
    if columns["implication"]:
        columns.guess("target")
    settled = any(role in columns.roles for role in LABEL_ROLES)
    if not (settled or (layout.is_tool and _take_question(columns)) or _take_votes(columns)):
        _take_label(columns, layout)
    if not layout.signature and columns["text"] and columns["label"]:
        _doubt_repeated_texts(columns, options)
    return columns


def _take_question(columns: Columns) -> bool:
    questions = [name for name in columns.free if QUESTION.match(name)]
    asked = [name for name in questions if (columns.table.cells[name] != "").any()] or questions[:1]
    if asked:
        columns.roles["label"] = asked[:1]
    if len(asked) > 1:
        names = listed(QUESTION.sub("", name) for name in asked)
        columns.doubts["label"] = RelookError(
            f"It has several questions: {names}.", Cure("Choose one", "label", "NAME")
        )
    return bool(asked)


def _take_votes(columns: Columns) -> bool:
    cells, voters, annotators = columns.table.cells, columns.named(VOTER), []
    lists = [
        n for n in columns.named("votes", "annotations") if cells[n].str.contains(r"[\[,;|]").any()
    ]
    if lists:
        votes, annotators = lists[:1], columns.named("annotators", "workers", "raters")[:1]
    elif len(voters) < 2:
        return False
    elif len(numbered := columns.named(r"(label|annotation|answer)(\d+|[a-e])")) == len(voters):
        votes, annotators = numbered, voters
    else:
        votes = voters
    # Beside a label, they are votes only if that label sums them up.
    if (given := columns.named("label")) and not words_in(cells[given[0]]) & words_in(
        cells[votes[0]]
    ):
        return False
    columns.roles |= {"votes": votes, "annotator": columns["annotator"] or annotators}
    return True


def _take_label(columns: Columns, layout: Layout) -> None:
    cells = columns.table.cells
    columns.guess("label")
    likely = [n for n in columns.free if key(n) not in BOOKKEEPING and _looks_like_labels(cells[n])]
    if chosen := columns["label"]:
        if layout.mixes_answers:
            # The answers are what differs between a task's annotators. `label` may be an old one.
            tasks = cells.groupby(columns["id"] or columns["text"] or chosen)
            likely = [
                n
                for n in likely
                if key(n) in NAMES["label"].split() or tasks[n].nunique().max() > 1
            ]
        elif key(chosen[0]) not in VAGUE:
            likely = []
        if likely:
            columns.doubt_among("label", chosen + likely)
    elif layout.is_tool and len(likely) == 1:
        columns.roles["label"] = likely
    elif likely:
        columns.doubts["label"] = RelookError(
            f"No column is named like a label, but it could be {listed(likely)}.",
            Cure("Choose the label", "label", "COL"),
            Cure("a column per annotator", "votes", "COL,COL"),
            Cure("a column per label", "counts", "COL,COL"),
            Cure("say that the file has no labels", "label", "none"),
        )


def _doubt_repeated_texts(columns: Columns, options: Options) -> None:
    """Where most texts recur, the rows may be votes that would otherwise become separate posts."""
    cells, text = columns.table.cells, columns["text"][0]
    if columns["id"] and ("id" in options.columns or not cells[columns["id"][0]].is_unique):
        return
    if (columns["annotator"] and not columns["id"]) or cells[text].duplicated(
        keep=False
    ).mean() <= 0.8:
        return
    if columns["annotator"]:
        if (cells.groupby(text)[columns["annotator"][0]].transform("nunique") > 1).mean() > 0.8:
            columns.doubts["id"] = RelookError(
                f"Its texts repeat but {columns['id'][0]!r} never does, so that may number the "
                "votes.",
                Cure("Name the post's id", "id", "COL"),
                Cure("match posts by text", "id", "none"),
            )
    elif "annotator" not in options.columns:
        few = [name for name in columns.free if cells[name].nunique() <= len(cells) / 2]
        if voters := [name for name in few if cells.duplicated([text, name]).mean() < 0.1]:
            columns.doubts["annotator"] = RelookError(
                f"Its texts repeat, so {listed(voters)} may say who voted.",
                Cure("Choose the annotator", "annotator", "COL"),
                Cure("keep each row a post of its own", "annotator", "none"),
            )


def _looks_like_labels(column: pd.Series) -> bool:
    values = column[column != ""]
    return 0 < values.nunique() <= 30 and values.str.len().max() <= 60


def words_in(column: pd.Series) -> set[str]:
    return {word for cell in column.unique()[:1000] for word in re.findall(r"\w+", cell.casefold())}
