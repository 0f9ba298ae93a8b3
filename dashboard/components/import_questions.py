"""The questions that an import would answer: which they are, their labels and their kinds."""

from collections.abc import Collection
from dataclasses import replace

import streamlit as st

from relook.core.choices import QuestionKind
from relook.core.dataset.labels import rules_for
from relook.core.dataset.questions import NONE, Question
from relook.core.importing.kinds import are_numbers
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.importing.summary import may_be_ratings
from relook.core.services import Dataset
from relook.dashboard.components import masking
from relook.dashboard.components.questions import KINDS
from relook.dashboard.components.text import plain


def ask_question(dataset: Dataset, key: str) -> str | None:
    titles = masking.options({one.name: one.name for one in dataset.questions})
    return st.selectbox(
        "Question",
        titles,
        None,
        lambda name: titles.get(name, name),
        f"{key}-question",
        "What a lone column of answers is about. Type a name to make a new question.",
        placeholder="By the column's name",
        accept_new_options=True,
        width=320,
    )


def ask_labels_and_kinds(
    report: Report, options: Options, stored: Collection[str], form: str
) -> Options:
    """`stored` names the questions that the dataset has, whose kinds an import leaves alone."""
    if report.questions:
        st.caption(
            "Rename a label here. Give two the same name to merge them, or clear one to drop its "
            "votes."
        )
    is_one, given = len({*report.questions, *stored}) == 1, options.mapping
    for name, question in report.questions.items():
        key, labels = f"{form}-{'' if is_one else name}", list(question["labels"])
        # Its own container, so that a caption that comes or goes moves no other question's fields.
        part = st.container()
        if not is_one:
            part.markdown(f"**{plain(name)}**")
        with part.container(horizontal=True):
            kind_slot = (
                st.container(horizontal=True, width="content") if name not in stored else None
            )
            renames = _ask_names(labels, key)
        if renames:
            rules = {rule: renames.get(new, new) for rule, new in rules_for(given, [name]).items()}
            aim = "" if is_one else f"{name}:"
            aimed = {aim + rule: new for rule, new in (rules | renames).items()}
            options = replace(options, mapping=aimed if is_one else options.mapping | aimed)
        if kind_slot:
            labels = list(dict.fromkeys(filter(None, (renames.get(one, one) for one in labels))))
            with kind_slot:
                options, kind = _ask_kind(name, question["kind"], labels, options, key)
            if may_be_ratings(kind, labels):
                part.caption("These labels are numbers. If they are ratings, choose Ordered.")
    return options


def _ask_names(labels: list[str], key: str) -> dict[str, str]:
    renames = st.session_state.setdefault(f"renames-{key}", {})
    in_order = Question(kind=QuestionKind.ORDERED).labels_in if are_numbers(labels) else list
    for label in dict.fromkeys([*in_order(labels), *labels]):
        name, own = renames.get(label, label), f"{key}-rename-{label}"
        renames[label] = masking.editable(plain(label), name, key=own, width=170).strip()
    return {label: renames[label] for label in labels if renames[label] != label}


def _ask_kind(
    name: str, found: str, labels: list[str], options: Options, key: str
) -> tuple[Options, str]:
    is_open = found == QuestionKind.CHOICE
    kind = st.selectbox(
        "Kind",
        KINDS,
        list(KINDS).index(QuestionKind(found)),
        KINDS.__getitem__,
        f"{key}-kind-{found}",
        disabled=not is_open,
        width=170,
    )
    if is_open and kind == QuestionKind.SEVERAL:
        options = replace(options, several=[*options.several, name])
    elif is_open and kind == QuestionKind.ORDERED:
        titles = masking.options({label: label for label in labels if label != NONE})
        numbers = " < ".join(Question(kind=kind).labels_in(labels)) if are_numbers(labels) else ""
        scale = st.multiselect(
            "Scale",
            titles,
            format_func=titles.__getitem__,
            key=f"{key}-scale",
            help="Choose every label, from the lowest. Numbers need no scale.",
            placeholder=numbers or "From the lowest",
            width=340,
        )
        options = replace(options, ordered=options.ordered | {name: scale if scale[1:] else []})
    return options, kind
