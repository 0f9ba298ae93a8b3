"""From the user's files to sheets whose columns are settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from relook.core.dataset.corpus import Existing, found_in
from relook.core.dataset.labels import label_key
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.columns import Columns, header_keys
from relook.core.importing.files import Source, read_tables
from relook.core.importing.grids import SHORT_ROWS
from relook.core.importing.layout import Layout
from relook.core.importing.layouts import recognise
from relook.core.importing.lines import pair_lists
from relook.core.importing.nested import Named
from relook.core.importing.options import Options
from relook.core.importing.proposing import propose
from relook.core.importing.published import pair_ihc_files
from relook.core.importing.report import Report
from relook.core.importing.sheet import Sheet, split_in
from relook.core.importing.table import Hints, Table

EXTRAS = ("implication", "target", "context", "split")
NO_TEXT = RelookError(
    "No column is named like the posts.",
    Cure("Name the posts' column", "text", "COL"),
    Cure("the row that is the header", "header-row", "N"),
)


@dataclass(frozen=True)
class Opened:
    layout: Layout
    table: Table
    rows: int  # as the file has them, before any reshaping

    def head(self, rows: int) -> Opened:
        return replace(self, table=replace(self.table, cells=self.table.cells.head(rows)))


def open_sources(sources: Sequence[Source], *options: Options) -> list[Opened]:
    """The columns that any of the options name help to find a header."""
    named = Named.by(*options)
    hints = Hints(header_keys(*options), options[0].header_row, options[0].encoding, named.labels)
    tables = [table for source in sources for table in read_tables(source, hints)]
    tables = pair_lists(tables, hints)
    return [Opened(*recognise(table, named), len(table.cells)) for table in pair_ihc_files(tables)]


def settle(
    opened: list[Opened], options: Options, existing: Existing | None, report: Report
) -> list[Sheet]:
    """A table with ids but no texts will do where another table or the dataset has the texts.

    A round's answers have no `existing`, and need no texts.
    """
    adding = existing is None or len(existing.texts) > 0
    opened = _chosen_sheets(opened, options, report)
    proposals = [propose(one.table, one.layout, options) for one in opened]
    has_texts = any(columns["text"] for columns in proposals)
    sheets: list[Sheet] = []
    for one, columns in zip(opened, proposals, strict=True):
        table = one.table
        usable = columns["text"] or ((has_texts or adding) and columns["id"])
        if not usable and "text" not in options.columns:
            columns.doubts = _no_text(columns)
        if existing and not columns.of_labels and _only_describes(columns, existing):
            del columns.doubts["label"]
        _refuse_doubts(columns, proposals)
        report.rows += one.rows
        kind = f"read as {one.layout.name}, with " if one.layout.signature else ""
        report.remarks.append(f"{table.title}: {kind}{columns}")
        report.remarks += [f"{table.title}: {remark}" for remark in table.remarks]
        for reason, lines in table.oddities.items():
            # MTurk ends its rows early as a matter of course.
            if not (reason == SHORT_ROWS and one.layout.is_tool):
                report.note(table, lines, reason)
        start = sum(len(sheet.table.cells) for sheet in sheets)
        sheets.append(Sheet(table, one.layout, columns, report, start))
    if not sheets:
        raise RelookError("There are no files to import.")
    return sheets


def _no_text(columns: Columns) -> dict[str, RelookError]:
    """The doubts about a table without a column of posts, which a form keeps in its header."""
    posts = [name for name in columns.free if name.count(" ") >= 3]
    if len(posts) < max(3, len(columns.free) / 2):
        return {"text": NO_TEXT} | columns.doubts
    cause = (
        "It seems to have a column for each post and a row for each annotator, as a form's "
        "responses do. Transpose it, so that the posts are in a column `text`."
    )
    return {"text": RelookError(cause, Cure("If a column holds the posts, name it", "text", "COL"))}


def _chosen_sheets(opened: list[Opened], options: Options, report: Report) -> list[Opened]:
    """A workbook's other sheets may be more data, but as often they are a codebook or a copy."""
    names = list(dict.fromkeys(one.table.sheet for one in opened if one.table.sheet))
    if unknown := set(options.sheets) - set(names):
        raise RelookError(
            f"There is no sheet {listed(unknown)} to choose among {listed(names) or 'none'}."
        )
    chosen = []
    for _, parts in groupby(opened, lambda one: one.table.name):
        book = list(parts)
        wanted = options.sheets or _likely_sheets(book, options)
        alone = not options.sheets and len(wanted) == 1
        for one in book:
            if one.table.sheet in ("", *wanted):
                chosen.append(replace(one, table=replace(one.table, stands_for_file=alone)))
            else:
                report.remarks.append(f"{one.table.title} was left out.")
    return chosen


def _likely_sheets(book: list[Opened], options: Options) -> list[str]:
    """The one with posts, or those named as splits, or else the first."""
    sheets = [one for one in book if one.table.sheet]
    with_posts = [one for one in sheets if propose(one.table, one.layout, options)["text"]]
    titles = list(dict.fromkeys(one.table.sheet for one in with_posts or sheets[:1]))
    if len(titles) > 1 and not all(map(split_in, titles)):
        raise RelookError(
            f"{book[0].table.name} has several sheets with posts: {listed(titles)}.",
            Cure("Name each that is meant", "sheet", "NAME"),
        )
    return titles


def _only_describes(columns: Columns, existing: Existing) -> bool:
    """Whether it names only known posts, and no column holds their labels or codes for them."""
    cells = columns.table.cells
    labels = {label_key(x) for one in existing.questions.values() for x in one}
    if not (labels and columns["id"] and "label" in columns.doubts):
        return False
    values = {label_key(value) for name in columns.free for value in cells[name].unique()[:100]}
    is_known = found_in(cells[columns["id"][0]].str.strip(), existing.texts.index).all()
    return bool(is_known) and values.isdisjoint({*labels, *"012", "true", "false", "yes", "no"})


def _refuse_doubts(columns: Columns, proposals: list[Columns]) -> None:
    # A file of posts has no votes and a file of votes has no texts, so between those a flag
    # need only fit one.
    votes_apart = not all(other["text"] for other in proposals)
    missing = [
        RelookError(
            f"It has no column {name!r} for the {role.replace('_', ' ')}.",
            Cure("Choose another", role.replace("_", "-"), "COL"),
        )
        for role, name in columns.missing
        if all((role, name) in other.missing for other in proposals)
        or not (votes_apart or role in EXTRAS or (role == "label" and columns["label"]))
    ]
    is_posts_alone = votes_apart and columns["text"] and not columns["label"]
    if doubts := missing + [
        why for role, why in columns.doubts.items() if not (role == "label" and is_posts_alone)
    ]:
        names = listed(columns.table.cells.columns, 60)
        causes = " ".join(doubt.cause for doubt in doubts)
        cures = dict.fromkeys(cure for doubt in doubts for cure in doubt.cures)
        raise RelookError(f"{columns.table.title}: {causes} Its columns are {names}.", *cures)
