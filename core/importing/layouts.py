"""The files that Relook knows by their columns."""

import re
from dataclasses import replace
from functools import partial

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import (
    argilla,
    chats,
    label_studio,
    nested,
    own_votes,
    published,
    reshaping,
    tools,
)
from relook.core.importing.cells import key
from relook.core.importing.layout import Layout
from relook.core.importing.table import Table

FLAT = Layout(
    "Label Studio, flat",
    "annotationid annotator leadtime|createdat",
    void={"was_cancelled": "true", "annotation_id": ""},
    reshape=label_studio.flat,
    mixes_answers=True,
    is_tool=True,
)
LAYOUTS = (
    *published.LAYOUTS,
    Layout(
        "Label Studio",
        r"annotations data\..+",
        void={"was_cancelled": "true"},
        reshape=label_studio.full,
        is_tool=True,
    ),
    Layout(
        "Label Studio's storage",
        r"result task\.data\..+",
        void={"was_cancelled": "true"},
        reshape=label_studio.stored,
        is_tool=True,
    ),
    # In a round, a task that nobody has annotated is still to come, and not skipped.
    replace(FLAT, signature=f"{FLAT.signature} votes_wanted", void={"was_cancelled": "true"}),
    FLAT,
    Layout(
        "Argilla",
        r"responses\..+|.+\.responses id",
        void={"response_status": "(?!submitted).+"},
        reshape=argilla.read,
        is_tool=True,
    ),
    Layout(
        "Prodigy",
        r"answer taskhash|inputhash|sessionid|accept|meta\.postid text",
        void={"ignored": "true"},
        reshape=tools.prodigy,
        is_tool=True,
    ),
    Layout(
        "MTurk",
        r"workerid input\..+ answer\..+",
        {"annotator": "WorkerId"},
        void={"AssignmentStatus": "rejected", "Reject": ".+"},
        reshape=tools.mturk,
        is_tool=True,
    ),
    Layout(
        "Toloka",
        "INPUT:.+ OUTPUT:.+",
        void={"ASSIGNMENT:status": "rejected|skipped|expired"},
        reshape=tools.toloka,
        is_tool=True,
    ),
    Layout(
        "SageMaker Ground Truth",
        r"source .+-metadata\.class-(name|map\..+)",
        {"text": "source"},
        reshape=tools.ground_truth,
        is_tool=True,
    ),
    # Exported as numbers, those states are 1, 2, 8 and 9.
    Layout("Qualtrics", "startdate Status responseid", void={"Status": "survey .+|.*spam|[1289]"}),
    Layout(
        "doccano",
        "id text label Comments",
        is_tool=True,
        annotator_per_file=True,
        label_separator="#",
    ),
)
PLAIN = Layout("a plain table")
WRAPPER = re.compile(r"^(data|fields|meta|metadata|Input)\.")


def recognise(table: Table, named: nested.Named) -> tuple[Layout, Table]:
    """The table's layout, and the table reshaped for it."""
    layout = _layout_of(table, named)
    try:
        table = layout.reshape(table)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise RelookError(
            f"{table.title} looks like {'a file from ' * bool(layout.signature)}{layout.name}, but "
            f"its records are not laid out like one ({error!r}). Export it again, unedited."
        ) from error
    if layout.mixes_answers and reshaping.questions(table):
        layout = replace(layout, mixes_answers=False)
    if layout.is_tool:
        table = _unread_named(reshaping.latest_last(_unwrapped(table)), layout, named)
    return layout, table


def _layout_of(table: Table, named: nested.Named) -> Layout:
    keys = [form for name in table.cells.columns for form in (name, key(name))]
    if own_votes.has_scales(table):
        return own_votes.WITH_SCALES
    for layout in () if own_votes.is_export(table) else LAYOUTS:
        if all(any(re.fullmatch(p, k) for k in keys) for p in layout.signature.split()):
            return layout
    if column := chats.column_of(table):
        text = {} if "text" in keys else {"text": column}
        return Layout(
            "a file of chats",
            columns=text,
            reshape=lambda one: nested.reach(chats.read(one, column), named),
        )
    roles = _text_and_label(table, named)
    return replace(PLAIN, columns=roles, reshape=partial(nested.reach, named=named))


def _text_and_label(table: Table, named: nested.Named) -> dict[str, str]:
    """Of two columns without a header, one may plainly be posts and the other their labels."""
    cells = table.cells
    if list(cells) != ["1", "2"]:
        return {}
    label, text = cells.apply(lambda column: column.str.count(" ").mean()).sort_values().index
    is_plain = (
        cells[text].str.contains(" ").mean() > 0.5 and cells[label].nunique() <= len(cells) / 2
    )
    is_open = named.text in ("", text) and text not in named.labels and not named.annotator
    return {"text": text, "label": label} if is_plain and is_open else {}


def _unwrapped(table: Table) -> Table:
    """Give the user's columns their own names back, wherever those are free."""
    names = {name: name for name in table.cells}
    for name in names:
        if (bare := WRAPPER.sub("", name)) not in names.values():
            names[name] = bare
    return reshaping.renamed(table, names)


def _unread_named(table: Table, layout: Layout, named: nested.Named) -> Table:
    if not table.unread:
        return table
    cause = f"Relook cannot read the answers to {listed(table.unread)}"
    if not (reshaping.questions(table) or layout.mixes_answers or named.labels):
        raise RelookError(
            f"{table.title}: {cause}, and it has no others. It reads choices and ratings that are "
            "about a whole post.",
            Cure("Import the posts alone", "label", "none"),
        )
    return reshaping.remarked(table, f"{cause}, so they are no votes")
