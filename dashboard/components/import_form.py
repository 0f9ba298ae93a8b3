"""The proposed columns and labels, for the user to correct."""

from dataclasses import replace
from itertools import chain
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from relook.core.choices import SeveralLabels
from relook.core.dataset.labels import parse_rules
from relook.core.errors import RelookError
from relook.core.importing.columns import Columns
from relook.core.importing.files import File
from relook.core.importing.opening import Opened
from relook.core.importing.options import LABEL_ROLES, LIST_ROLES, Options
from relook.core.importing.proposing import propose
from relook.core.services import importing
from relook.dashboard import session
from relook.dashboard.components import import_preview, masking
from relook.dashboard.components.text import explained, import_refusal, plain

ROLES = {
    "text": "The post.",
    "id": "Without one, posts are matched by their text.",
    "annotator": "Who voted. Each row is then one vote.",
    "implication": "What the post implies.",
    "target": "Whom the implication is about.",
    "context": "What came before the post.",
    "split": "Posts marked test are scored, but no model is fitted on them.",
}
HELP = ROLES | {
    "label": "Each column is a question.",
    "question_column": "Where rows answer different questions, the column that names them.",
}
LABEL_FORMS = {
    "label": "One label or vote in each row",
    "votes": "A column per annotator, or a list of votes",
    "counts": "A column of vote counts per label",
}
SEVERAL = {
    SeveralLabels.KEEP: "Keep them all",
    SeveralLabels.SKIP: "Count as no vote",
    SeveralLabels.FIRST: "Count the first label",
    SeveralLabels.COMBINE: "Count as a label of their own",
}
UNNAMED = "Add the labels as unnamed votes"
NO_LABELS = "The files have no labels"
MERGE_REPEATS = "An annotator's last row on a post counts"
ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1254",
    "cp1256",
    "mac-roman",
    "shift-jis",
    "gb18030",
]


def options_for(files: list[File], key: str, form: str, name: str) -> Options | None:
    """Draw the form. Returns the options once a preview with them leaves nothing open."""
    try:
        reading, sheet_slot = _ask_reading(key)
        is_adding = name in session.dataset_names()
        # Another dataset may remember other columns, so its fields start afresh.
        key = f"{key}-{name * is_adding}-{reading}"
        opened = _opened(files, name, reading, key)
        earlier = importing.remembered_options(session.user(), opened, name, reading)
        with sheet_slot:
            sheets = _ask_sheets(opened, earlier, key)
        main = max(
            [one for one in opened if one.table.sheet in ("", *sheets)] or opened,
            key=lambda one: bool(propose(one.table, one.layout, earlier)["text"]),
        )
        known = f", read as {main.layout.name}" if main.layout.signature else ""
        st.caption(plain(f"The first rows of {main.table.title}{known}"))
        if masking.hides_names((n for one in opened for n in one.table.cells), f"columns-{key}"):
            return None
        proposal = propose(main.table, main.layout, earlier)
        cells = main.table.cells.head(20)
        order = dict.fromkeys(n for n in chain(*proposal.roles.values(), cells) if n in cells)
        masking.table(cells[list(order)], f"upload-{key}", height=143)
        options = _ask_columns(proposal, reading, key)
        if _reaches_into_cells(options, proposal):
            key = f"{key}-{options.columns}"
            opened = _opened(files, name, options, key)
        options = replace(options, mapping=_ask_rules(form), sheets=sheets)
        return import_preview.confirmed(opened, key, form, name, options)
    except RelookError as error:
        st.warning(import_refusal(explained(error), form))
        return None


@st.cache_resource(max_entries=3, ttl=1800, show_spinner="Reading the files")
def _opened(_files: list[File], _name: str, _options: Options, key: str) -> list[Opened]:
    return importing.open_files(session.user(), _files, _name, _options)


def _ask_reading(key: str) -> tuple[Options, DeltaGenerator]:
    """What it may take to open the files at all, and a place beside those fields."""
    with (row := st.container(horizontal=True, vertical_alignment="bottom")):
        header = st.selectbox(
            "Header row",
            ["None", *map(str, range(1, 11))],
            None,
            key=f"{key}-header",
            help="The row that names the columns. With None, they are named 1, 2, 3.",
            placeholder="Find it",
            accept_new_options=True,
            width=160,
        )
        encoding = encoding_field(key)
        columns = {"label": "none"} if st.checkbox(NO_LABELS, key=f"{key}-unlabelled") else {}
    if header not in (None, "None") and not str(header).isdecimal():
        raise RelookError(f"{header!r} is no row's number. Count the header's row from 1.")
    number = None if header is None else int(header.replace("None", "0"))
    return Options(dict(columns), header_row=number, encoding=encoding), row


def _reaches_into_cells(options: Options, proposal: Columns) -> bool:
    """Whether a chosen column holds objects or tokens, which are unpacked as a file is opened."""
    cells = proposal.table.cells.head(100)
    names = options.named("text") + options.named("votes")
    return any(name not in cells or cells[name].str.match(r"[\[{]").any() for name in names)


def _ask_sheets(opened: list[Opened], earlier: Options, key: str) -> list[str]:
    names = list(dict.fromkeys(one.table.sheet for one in opened if one.table.sheet))
    if not names:
        return []
    return st.multiselect(
        "Sheet",
        names,
        earlier.sheets,
        key=f"{key}-sheets",
        placeholder="The one with posts",
        width=480,
    )


def _ask_columns(proposal: Columns, reading: Options, key: str) -> Options:
    key = f"{key}-{proposal.table.title}"
    slots, picked, form = iter(st.columns(5) + st.columns(5)), {}, ""
    if "label" not in reading.columns:
        proposed_form = next((role for role in LABEL_ROLES if proposal[role]), "label")
        form = next(slots).selectbox(
            "Labels come as",
            LABEL_FORMS,
            LABEL_ROLES.index(proposed_form),
            LABEL_FORMS.__getitem__,
            f"{key}-form",
        )
    lists = (*LIST_ROLES, "label", *["annotator"] * (form == "votes"))
    for role in filter(None, [form, *ROLES]):
        with next(slots):
            picked[role] = _ask_role(proposal, role, role in lists, key)
    several = next(slots).selectbox(
        "Several labels",
        SEVERAL,
        None,
        SEVERAL.__getitem__,
        f"{key}-several",
        "What a vote that holds several labels means.",
        placeholder="Ask if any",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=220):
            picked["question_column"] = _ask_role(proposal, "question_column", False, key)
        per_file = st.checkbox(
            "Each file is one annotator's, named after it", key=f"{key}-per-file"
        )
        merges = st.checkbox(MERGE_REPEATS, key=f"{key}-merge")
        if not proposal["annotator"] and st.checkbox(UNNAMED, key=f"{key}-unnamed"):
            picked["annotator"] = []
    columns = {role: chosen for role, chosen in picked.items() if chosen is not None}
    return replace(
        reading,
        columns=reading.columns | columns,
        several_labels=several,
        annotator_per_file=per_file,
        merge_repeats=merges,
    )


def _ask_role(proposal: Columns, role: str, is_list: bool, key: str) -> list[str] | None:
    """The user's choice, where it changes the proposal or settles a doubt."""
    titles = {name: name for name in proposal.table.cells}
    if role == "label":
        groups = [*proposal.tick_groups, *(n for n in proposal[role] if n in proposal.groups)]
        titles |= {prefix: f"{prefix} (a column for each label)" for prefix in groups}
    titles = masking.options(titles)
    title, in_doubt = role.replace("_", " ").capitalize(), role in proposal.doubts
    shared: dict[str, Any] = {"key": f"{key}-{role}-{is_list}", "help": HELP.get(role)}
    if is_list:
        proposed = [] if in_doubt else proposal[role]
        chosen = st.multiselect(
            title,
            titles,
            proposed,
            lambda name: titles.get(name, name),
            placeholder="Choose" if in_doubt else "None",
            accept_new_options=role == "votes",  # such as a field of nested votes
            **shared,
        )
        return None if chosen == proposed else chosen
    titles = {"": "None"} | titles
    index = None if in_doubt else list(titles).index([*proposal[role], ""][0])
    name = st.selectbox(title, titles, index, titles.__getitem__, placeholder="Choose", **shared)
    if name is None or list(titles).index(name) == index:
        return None
    return [name] if name else []


def _ask_rules(key: str) -> dict[str, str]:
    with st.expander("Sort ratings into classes"):
        rules = st.text_area(
            "One rule a line. The first that fits counts.",
            placeholder="3..5=hateful\n..3=harmless",
            key=f"{key}-rules",
            persist_state="session",
        )
    return parse_rules(filter(str.strip, rules.splitlines()))


def encoding_field(key: str) -> str | None:
    return st.selectbox(
        "Encoding",
        ENCODINGS,
        None,
        key=f"{key}-encoding",
        help="Of a text file. Any other can be typed in.",
        placeholder="Find it",
        accept_new_options=True,
        width=160,
    )
