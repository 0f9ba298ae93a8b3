"""Proposing a table's columns, and doubting the guesses that its content speaks against."""

import re
from dataclasses import replace

import pandas as pd

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import limits, own_votes
from relook.core.importing.cells import exploded, key
from relook.core.importing.columns import NAMES, QUESTION, Columns, question_name
from relook.core.importing.layout import Layout
from relook.core.importing.limits import FEW_VALUES
from relook.core.importing.options import LABEL_ROLES, Options
from relook.core.importing.reshaping import may_be_answers
from relook.core.importing.table import Table
from relook.core.importing.voters import take_votes

BOOKKEEPING = {
    "annotationid",
    "createdat",
    "updatedat",
    "leadtime",
    "wascancelled",
    "agreement",
    "unannotated",
}
VAGUE = ("rating", "category")  # as often about the post as they are its label
TEMPLATE_NAMES = ("sentiment", "choice")  # what Label Studio's templates call their question
LABEL_CURES = (
    Cure("Choose the label", "label", "COL"),
    Cure("a column per annotator", "votes", "COL,COL"),
    Cure("a column per label", "counts", "COL,COL"),
    Cure("say that the file has no labels", "label", "none"),
)


def propose(table: Table, layout: Layout, options: Options) -> Columns:
    """A column that is called ordered is a question, if it is not among the answers already."""
    columns = _proposal(table, layout, options)
    if options.named("votes") or options.named("counts"):
        return columns
    own = [name for name in options.named("label") if name != "none"]
    asked = [name for name in options.ordered if name != options.question or not own]
    asked = asked or ([options.question] if options.question and not own else [])
    asked = [name for name in asked if columns.find("label", name)]
    if columns["votes"]:
        asked = [name for name in asked if key(name) != "label"]
    is_covered = all(columns.find("label", name) in columns.of_labels for name in asked)
    is_lone = len(columns["label"]) < 2 or not options.question
    if not asked or (is_covered and is_lone and "label" not in columns.doubts):
        return columns
    names = sorted(own + asked, key=[*options.order, *own, *asked].index)
    return _proposal(table, layout, replace(options, columns=options.columns | {"label": names}))


def likely_labels(columns: Columns) -> list[str]:
    cells = columns.table.cells
    return [n for n in columns.free if key(n) not in BOOKKEEPING and _looks_like_labels(cells[n])]


def _proposal(table: Table, layout: Layout, options: Options) -> Columns:
    columns = Columns(table)
    for role, value in options.columns.items():
        columns.assign(role, value)
    own_labels = options.settles_labels and columns["votes"] != [layout.columns.get("votes")]
    for role, value in layout.columns.items():
        # A layout's list of annotators belongs with its list of votes.
        of_labels = role in LABEL_ROLES or (role == "annotator" and "votes" in layout.columns)
        if role not in columns.roles and not (own_labels and of_labels):
            columns.assign(role, value)

    # Files that join on their ids need not have the same name for them.
    if any(role == "id" for role, _ in columns.missing):
        del columns.roles["id"]
    if layout.is_tool and "id" not in columns.roles and (ours := columns.named("postid")):
        columns.roles["id"] = ours[:1]
    for role in ("id", "text", "annotator", "implication", "context", "split"):
        columns.guess(role)
    if columns["implication"]:
        columns.guess("target")
    if not any(role in columns.roles for role in LABEL_ROLES):
        _take_answers(columns, layout)
    if "question_column" not in columns.roles and len(columns["label"]) == 1:
        _take_question_column(columns)
    if not layout.signature and columns["text"] and columns["label"]:
        _doubt_repeated_texts(columns, options)
    return columns


def _take_answers(columns: Columns, layout: Layout) -> None:
    if layout.mixes_answers:
        _take_unmarked_answers(columns)
    # A task's own fields are no answers, whatever they are called, unless the tool itself
    # keeps its answers under `label`.
    elif layout.is_tool and "label" not in layout.signature.split():
        _take_questions(columns)
    elif not take_votes(columns):
        _take_label(columns)
    if fields := [name for name in columns["label"] if name in columns.table.task_fields]:
        name = question_name(fields[0])
        doubt = RelookError(
            f"{name!r} is a field of the tasks. Even if a question has that name too, this export "
            "shows the field wherever an annotator gave no answer. The full JSON export keeps the "
            "two apart.",
            Cure("Import that, or choose the answers", "label", "COL"),
            LABEL_CURES[-1],
        )
        columns.doubts.setdefault("label", doubt)


def _take_questions(columns: Columns) -> None:
    cells = columns.table.cells
    marked = [name for name in columns.free if QUESTION.match(name)]
    answered = [name for name in marked if (cells[name] != "").any()] or marked[:1]
    if len(answered) > 1:
        if not (choices := _choices_among(answered, columns.table)):
            columns.doubts["label"] = RelookError(
                f"Its answers {listed(map(question_name, answered))} look like free text.",
                Cure("Choose one that is not", "label", "NAME"),
            )
        answered = choices or answered[:1]
    if answered:
        columns.roles["label"] = answered


def _take_unmarked_answers(columns: Columns) -> None:
    """The answers are what differs between a task's annotators. `label` may be an old one."""
    cells, task = columns.table.cells, columns["id"] or columns["text"]
    columns.guess("label")
    named, likely = columns["label"], likely_labels(columns)
    differing = cells[named + likely].groupby([cells[name] for name in task] or cells.index)
    sure = [n for n, most in differing.nunique().max().items() if most > 1]
    sure = [n for n in named + likely if n in sure or n in columns.table.ratings]
    others = [n for n in likely if n not in sure and key(n) in NAMES["label"].split()]
    if not sure and named and key(named[0]) not in TEMPLATE_NAMES:
        unknown = [n for n in likely if n not in columns.table.task_fields]
        others += [n for n in unknown if may_be_answers(cells[n])]
    if sure and set(named + others) <= set(sure):
        columns.roles["label"] = _choices_among(sure, columns.table) or sure[:1]
        columns.doubts.pop("label", None)
    elif named and (rivals := [n for n in likely if n in sure + others]):
        columns.doubt_among("label", named + rivals)
    elif named and columns.table.unread:
        columns.doubts["label"] = RelookError(
            f"Its answers under {listed(columns.table.unread)} are no choices, and {named[0]!r} "
            "may be a field of the tasks.",
            Cure("If that holds the labels, choose it", "label", named[0]),
            LABEL_CURES[-1],
        )
    elif not named and len(likely) == 1 and _may_be_the_answer(likely[0], columns):
        columns.roles["label"] = likely
    elif not named and likely:
        _doubt_unnamed(columns, likely)


def _may_be_the_answer(name: str, columns: Columns) -> bool:
    """Only if no other field can be, and no task has it before anybody has answered."""
    cells = columns.table.cells
    unanswered = (cells[columns["annotator"]] == "").all(axis=1) & bool(columns["annotator"])
    fields = [n for n in columns.free if key(n) not in BOOKKEEPING]
    return fields == [name] and not (cells[name][unanswered] != "").any()


def _take_label(columns: Columns) -> None:
    columns.guess("label")
    names = list(columns.table.cells.columns)
    if chosen := columns["label"]:
        if columns.table.is_from_relook:
            chosen += [n for n in columns.free if {f"{n}_original", f"{n}_tied"} <= {*names}]
            if len(chosen) > 1 and _is_copy(columns.table.cells, chosen[1]):
                del chosen[0]
        elif key(chosen[0]) in VAGUE and (likely := likely_labels(columns)):
            columns.doubt_among("label", chosen + likely)
    elif likely := likely_labels(columns) or _likely_scores(columns):
        _doubt_unnamed(columns, likely)


def _is_copy(cells: pd.DataFrame, first: str) -> bool:
    """In an export of several questions, `label` repeats the first one's column."""
    pairs = {"label": first, "original_label": f"{first}_original", "tied": f"{first}_tied"}
    return all(one in cells and (cells[one] == cells[other]).all() for one, other in pairs.items())


def _doubt_unnamed(columns: Columns, likely: list[str]) -> None:
    columns.doubts["label"] = RelookError(
        f"No column is named like a label, but it could be {listed(likely)}.", *LABEL_CURES
    )


def _likely_scores(columns: Columns) -> list[str]:
    """Answers with many different values: shares and means, long lists of classes, or lists."""

    def is_likely(column: pd.Series) -> bool:
        values = column[column != ""].head(10_000)
        parts = exploded(values, ",;|")
        are_shares = values.str.fullmatch(r"-?\d{0,3}[.,]\d+(e-\d+)?|-?\d\d?|[\d.,]+ ?%").all()
        is_few = parts.nunique() <= min(limits.LABELS, len(parts) / 3)
        return bool(
            (are_shares and values.str.contains(r"[.,%]").any())
            or (is_few and parts.str.len().max() <= limits.LABEL_LENGTH)
        )

    cells = columns.table.cells
    return [n for n in columns.free if key(n) not in BOOKKEEPING and is_likely(cells[n])]


def _take_question_column(columns: Columns) -> None:
    """As in Relook's own export of votes, where a post has rows for each question."""
    cells, post = columns.table.cells, columns["id"] or columns["text"]
    if not (post and (names := columns.named("question"))):
        return
    asked = cells[cells[names[0]] != ""]
    posts = asked.drop_duplicates([*post, names[0]])[names[0]].value_counts()
    is_one_of_several = asked.groupby(post)[names[0]].nunique().max() > 1
    is_ours = own_votes.is_export(columns.table) and bool(
        asked[columns["label"][0]].str.match(r"\[").all()
    )
    is_likely = is_one_of_several and (posts.max() > 1 or columns["id"])
    if 0 < len(posts) <= FEW_VALUES and (is_ours or is_likely):
        columns.roles["question_column"] = names[:1]


def _doubt_repeated_texts(columns: Columns, options: Options) -> None:
    """Where most texts recur, the rows may be votes that would otherwise become separate posts."""
    cells, text = columns.table.cells, columns["text"][0]
    if columns["question_column"]:
        return
    if columns["id"] and ("id" in options.columns or not cells[columns["id"][0]].is_unique):
        return
    if columns["annotator"] and not columns["id"]:
        return
    if cells[text].duplicated(keep=False).mean() <= 0.8:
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
                Cure("a column that names each row's question", "question-column", "COL"),
                Cure("keep each row a post of its own", "annotator", "none"),
            )


def _looks_like_labels(column: pd.Series) -> bool:
    values = column[column != ""]
    return 0 < values.nunique() <= FEW_VALUES and values.str.len().max() <= 60


def _choices_among(names: list[str], table: Table) -> list[str]:
    return [name for name in names if name in table.ratings or _are_choices(table.cells[name])]


def _are_choices(column: pd.Series) -> bool:
    """As opposed to what a form's text box, clock or button gave."""
    if re.search(r"(?i)(comments?|notes?|feedback|time|submit)$", str(column.name)):
        return False
    values = exploded(column[column != ""], "|#")
    distinct = pd.Series(values.unique())
    is_prose = distinct.str.count(" ").mean() >= 3 and len(distinct) == len(values) > 1
    return not (
        is_prose
        or len(distinct) > min(limits.LABELS, max(12, len(values) / 3))
        or distinct.str.len().max() > limits.LABEL_LENGTH
    )
