"""The files that Relook knows by their columns."""

import re
from dataclasses import replace

from relook.core.errors import RelookError
from relook.core.importing import published, tools
from relook.core.importing.cells import key
from relook.core.importing.layout import Layout
from relook.core.importing.table import Table

LAYOUTS = (
    *published.LAYOUTS,
    Layout(
        "Label Studio",
        r"annotations data\..+",
        void={"was_cancelled": "true"},
        reshape=tools.label_studio,
        is_tool=True,
    ),
    Layout(
        "Label Studio, flat",
        "annotationid annotator leadtime|createdat",
        void={"was_cancelled": "true"},
        reshape=tools.label_studio_flat,
        mixes_answers=True,
        is_tool=True,
    ),
    Layout(
        "Argilla",
        r"responses\..+|.+\.responses id",
        void={"response_status": "(?!submitted).+"},
        reshape=tools.argilla,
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
        "doccano",
        "id text label Comments",
        is_tool=True,
        annotator_per_file=True,
        label_separator="#",
    ),
)
PLAIN = Layout("a plain table")
WRAPPER = re.compile(r"^(data|fields|meta|metadata|Input)\.")


def recognise(table: Table) -> tuple[Layout, Table]:
    """The table's layout, and the table reshaped for it."""
    keys = [form for name in table.cells.columns for form in (name, key(name))]
    for layout in LAYOUTS:
        if all(any(re.fullmatch(p, k) for k in keys) for p in layout.signature.split()):
            try:
                table = layout.reshape(table)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise RelookError(
                    f"{table.title} looks like a file from {layout.name}, but its records are "
                    f"not laid out like one ({error!r}). Export it again, unedited."
                ) from error
            return layout, _unwrapped(table) if layout.is_tool else table
    return PLAIN, tools.nested_votes(table)


def _unwrapped(table: Table) -> Table:
    """Give the user's columns their own names back, wherever those are free."""
    names = list(table.cells.columns)
    for position, name in enumerate(names):
        if (bare := WRAPPER.sub("", name)) not in names:
            names[position] = bare
    return replace(table, cells=table.cells.set_axis(names, axis=1))
