"""The proposed columns and labels, for the user to correct, and what importing would then give."""

import re
from dataclasses import replace
from itertools import chain

import streamlit as st

from relook.core.choices import SeveralLabels
from relook.core.corpus import Existing
from relook.core.errors import RelookError
from relook.core.importing.assemble import assemble
from relook.core.importing.columns import Columns, propose
from relook.core.importing.files import File
from relook.core.importing.labels import parse_rules
from relook.core.importing.opening import Opened, open_sources
from relook.core.importing.options import LABEL_ROLES, LIST_ROLES, Options
from relook.core.importing.report import Report
from relook.core.store import datasets, importing
from relook.core.store.workspace import Workspace
from relook.dashboard.components import reports
from relook.dashboard.components.text import plain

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
TRIAL_ROWS = 25_000  # of each file, so that the page stays quick on a large one


def options_for(workspace: Workspace, files: list[File], key: str, name: str) -> Options | None:
    """Draw the form. Returns the options once a trial import with them succeeds."""
    try:
        opened = _opened(files, key)
        main = max(opened, key=lambda one: bool(propose(one.table, one.layout, Options())["text"]))
        known = f", read as {main.layout.name}" if main.layout.signature else ""
        st.caption(plain(f"The first rows of {main.table.title}{known}"))
        proposal = propose(main.table, main.layout, Options())
        order = dict.fromkeys(chain(*proposal.roles.values(), proposal.free))
        st.dataframe(main.table.cells.head(20)[list(order)], hide_index=True, height=143)
        options = _ask_columns(proposal, key, len(opened))
        options = replace(options, mapping=_ask_rules(key))
        existing = importing.existing(workspace, datasets.checked_name(name))

        report = _trial(opened, options, existing)
        if renames := _ask_labels(report, f"{key}-{options}"):
            rules = {rule: renames.get(label, label) for rule, label in options.mapping.items()}
            options = replace(options, mapping=rules | renames)
            report = _trial(opened, options, existing)
    except RelookError as error:
        st.warning(plain(in_form_terms(str(error))))
        return None
    partial = any(len(one.table.cells) > TRIAL_ROWS for one in opened)
    start = f"The first {TRIAL_ROWS:,} rows of each file" if partial else "This"
    reports.show(report, f"{start} will give {report.amounts}.")
    return options


def in_form_terms(message: str) -> str:
    """Messages name the command line's flags, which here are the fields of the same name."""
    message = re.sub(r"--map (\S+=\S+)", r"the rule \1", message)
    message = re.sub(r"--([a-z]+) none\b", r"an empty \1 field", message)
    return re.sub(
        r"--([a-z-]+)(?: COL(?:,COL)?| NAME)?",
        lambda flag: f"the {flag[1].replace('-', ' ')} field",
        message,
    )


@st.cache_resource(max_entries=2, ttl=1800, show_spinner="Reading the files")
def _opened(_files: list[File], key: str) -> list[Opened]:
    return open_sources(_files, Options())


def _trial(opened: list[Opened], options: Options, existing: Existing) -> Report:
    return assemble([one.head(TRIAL_ROWS) for one in opened], options, existing)[1]


def _ask_columns(proposal: Columns, key: str, tables: int) -> Options:
    names = list(proposal.table.cells.columns)

    def ask(role: str, help: str | None) -> list[str]:
        if role in LIST_ROLES:
            return st.multiselect(
                role.title(),
                names,
                proposal[role],
                key=f"{key}-{role}",
                help=help,
                placeholder="None",
            )
        choices = [None, *names]
        index = choices.index(proposal[role][0] if proposal[role] else None)
        chosen = st.selectbox(
            role.title(), choices, index, lambda n: n or "None", f"{key}-{role}", help
        )
        return [chosen] if chosen else []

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
    per_file = st.checkbox("Each file is one annotator's, named after it", key=f"{key}-per-file")
    # One table's columns are settled by what the user sees. Several may each have their own.
    columns = {r: c for r, c in picked.items() if (c and tables == 1) or c != proposal[r]}
    if (
        tables == 1
        and not picked[form]
        and proposal.unlabelled
        and st.checkbox("These posts have no labels", key=f"{key}-none")
    ):
        columns[form] = []
    return Options(dict(columns), {}, several, per_file)


def _ask_rules(key: str) -> dict[str, str]:
    with st.expander("Sort ratings into classes"):
        rules = st.text_area(
            "One rule a line. The first that fits counts.",
            placeholder="3..5=hateful\n..3=harmless",
            key=f"{key}-rules",
        )
    return parse_rules(filter(str.strip, rules.splitlines()))


def _ask_labels(report: Report, key: str) -> dict[str, str]:
    if not report.labels:
        return {}
    st.caption(
        "Rename a label here. Give two the same name to merge them, or clear one to drop its votes."
    )
    with st.container(horizontal=True):
        names = {
            label: st.text_input(plain(label), label, key=f"{key}-{label}", width=170).strip()
            for label in report.labels
        }
    return {old: new for old, new in names.items() if new != old}
