"""The proposed columns and labels, for the user to correct."""

from dataclasses import replace
from itertools import chain
from typing import Any

import streamlit as st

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
from relook.dashboard.components.text import explained, plain

ROLES = {
    "text": "The post.",
    "id": "Without one, posts are matched by their text.",
    "annotator": "Who voted. Each row is then one vote.",
    "implication": "What the post implies.",
    "target": "Whom the implication is about.",
    "context": "What came before the post.",
    "split": "Posts marked test are scored, but no model is fitted on them.",
}
LABEL_FORMS = {
    "label": "One label or vote in each row",
    "votes": "A column per annotator, or a list of votes",
    "counts": "A column of vote counts per label",
}
SEVERAL = {
    SeveralLabels.SKIP: "Count as no vote",
    SeveralLabels.FIRST: "Count the first label",
    SeveralLabels.COMBINE: "Count as a label of their own",
}
UNNAMED = "Add the labels as unnamed votes"


def options_for(files: list[File], key: str, form: str, name: str) -> Options | None:
    """Draw the form. Returns the options once a preview with them leaves nothing open."""
    try:
        is_adding = name in session.dataset_names()
        # Another dataset may remember other columns, so its fields start afresh.
        key = f"{key}-{name * is_adding}"
        opened = _opened(files, name, key)
        earlier = importing.remembered_options(session.user(), opened, name, Options())
        sheets = _ask_sheets(opened, earlier, key)
        main = max(
            [one for one in opened if one.table.sheet in ("", *sheets)] or opened,
            key=lambda one: bool(propose(one.table, one.layout, earlier)["text"]),
        )
        known = f", read as {main.layout.name}" if main.layout.signature else ""
        st.caption(plain(f"The first rows of {main.table.title}{known}"))
        proposal = propose(main.table, main.layout, earlier)
        order = dict.fromkeys(chain(*proposal.roles.values(), proposal.free))
        masking.table(main.table.cells.head(20)[list(order)], f"upload-{key}", height=143)
        options = replace(_ask_columns(proposal, key), mapping=_ask_rules(form), sheets=sheets)
        return import_preview.confirmed(opened, key, form, name, options)
    except RelookError as error:
        st.warning(plain(explained(error)))
        return None


@st.cache_resource(max_entries=2, ttl=1800, show_spinner="Reading the files")
def _opened(_files: list[File], _name: str, key: str) -> list[Opened]:
    return importing.open_files(session.user(), _files, _name, Options())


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


def _ask_columns(proposal: Columns, key: str) -> Options:
    names = list(proposal.table.cells.columns)
    key = f"{key}-{proposal.table.title}"
    titles = {"": "None"} | masking.options({name: name for name in names})

    def ask(role: str, help: str | None) -> list[str] | None:
        """The user's choice, where it changes the proposal or settles a doubt."""
        shared: dict[str, Any] = {"key": f"{key}-{role}", "help": help}
        if role in LIST_ROLES:
            chosen = st.multiselect(
                role.title(),
                names,
                proposal[role],
                titles.__getitem__,
                placeholder="None",
                **shared,
            )
            return None if chosen == proposal[role] else chosen
        choices = ["", *names]
        index = None if role in proposal.doubts else choices.index([*proposal[role], ""][0])
        name = st.selectbox(
            role.title(), choices, index, titles.__getitem__, placeholder="Choose", **shared
        )
        if name is None or choices.index(name) == index:
            return None
        return [name] if name else []

    slots, picked = iter(st.columns(5) + st.columns(5)), {}
    proposed_form = next((role for role in LABEL_ROLES if proposal[role]), "label")
    form = next(slots).selectbox(
        "Labels come as",
        LABEL_FORMS,
        LABEL_ROLES.index(proposed_form),
        LABEL_FORMS.__getitem__,
        f"{key}-form",
    )
    for role, help in {form: None, **ROLES}.items():
        with next(slots):
            picked[role] = ask(role, help)
    several = next(slots).selectbox(
        "Several labels",
        SEVERAL,
        None,
        SEVERAL.__getitem__,
        f"{key}-several",
        "What a vote that holds several labels means.",
        placeholder="Ask if any",
    )
    with st.container(horizontal=True):
        per_file = st.checkbox(
            "Each file is one annotator's, named after it", key=f"{key}-per-file"
        )
        if not proposal["annotator"] and st.checkbox(UNNAMED, key=f"{key}-unnamed"):
            picked["annotator"] = []
    columns = {role: chosen for role, chosen in picked.items() if chosen is not None}
    return Options(dict(columns), {}, several, per_file)


def _ask_rules(key: str) -> dict[str, str]:
    with st.expander("Sort ratings into classes"):
        rules = st.text_area(
            "One rule a line. The first that fits counts.",
            placeholder="3..5=hateful\n..3=harmless",
            key=f"{key}-rules",
            persist_state="session",
        )
    return parse_rules(filter(str.strip, rules.splitlines()))
