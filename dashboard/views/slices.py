"""Rates by topic, label, batch, column or term, groups of annotators, and confused labels."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from relook.core.browsing import topics
from relook.core.choices import Format
from relook.core.exporting import formats
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Run, slices
from relook.core.slices import choosing
from relook.core.slices.choosing import ANNOTATOR, BATCH, COLUMN, CONFUSION, LABEL, TERM, TOPIC
from relook.dashboard import address, downloads, session
from relook.dashboard.components import choices, slice_charts, slice_groups, slice_rates
from relook.dashboard.components.slice_batches import warn_of_batches
from relook.dashboard.components.text import plain

TITLES = {by: by.title() for by in choosing.OWN} | {CONFUSION: "Confused labels"}
TERMS_HELP = "Words or phrases between commas. Without any, Relook looks for shortcuts."
SMALLEST_HELP = "Groups of fewer people are hidden, since their members could be told apart."
NO_SHORTCUT = "No word nearly decides a label by itself. You can look at terms of your own above."
CONFUSION_HELP = (
    "Each row takes the votes for one label, and shows what **another annotator of the same post** "
    "chose. A dark cell off the diagonal marks two labels that the guideline may not tell apart."
)


def show() -> None:
    dataset, user = address.dataset(), session.user()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    with st.spinner("Reading the columns"):
        ways = {by: _title(by) for by in slices.ways(user, dataset)}
    fields = st.container(horizontal=True, vertical_alignment="bottom")
    with fields:
        has_topics = run and len(topics.named(dataset, run))
        by = choices.one_of("Slice by", "by", ways, TOPIC if has_topics else LABEL, width=260)
        terms, smallest = _terms() if by == TERM else [], _smallest(by)
    with st.spinner("Slicing"):
        table = _table(current, run, by, terms, smallest)
    if by == BATCH:
        warn_of_batches([dataset], with_link=False)
    if by == CONFUSION:
        st.markdown(CONFUSION_HELP)
        slice_charts.show(slice_charts.confusion(table))
    elif by.startswith(ANNOTATOR):
        if hidden := table.attrs["hidden"]:
            st.caption(plain(choosing.hidden_words(hidden, smallest)))
        slice_groups.show(current, table, by.removeprefix(ANNOTATOR), fields)
    elif table.empty:
        st.info(NO_SHORTCUT)
    else:
        slice_rates.show(current, table, by, fields, are_shortcuts=by == TERM and not terms)
    with fields:
        make = partial(formats.as_file, table, Format.CSV)
        downloads.button("CSV", f"{dataset.name}-slices.csv", make)


def _title(by: str) -> str:
    if by.startswith(ANNOTATOR):
        return f"Annotators: {by.removeprefix(ANNOTATOR)}"
    return TITLES.get(by) or f"Column: {by.removeprefix(COLUMN)}"


def _terms() -> list[str]:
    typed = choices.text("Your own terms", "terms", help=TERMS_HELP, width=320)
    return [term.strip() for term in re.split("[,،、，]", typed) if term.strip()]  # noqa: RUF001


def _smallest(by: str) -> int:
    usual = choosing.SMALLEST_GROUP
    if not by.startswith(ANNOTATOR):
        return usual
    look = {"help": SMALLEST_HELP, "width": 150}
    chosen = choices.whole_number("Smallest group", "smallest-group", usual, **look)
    return usual if chosen is None else chosen


def _table(
    current: CurrentLabels, run: Run | None, by: str, terms: list[str], smallest: int
) -> pd.DataFrame:
    dataset = current.dataset
    names = run and (run.id, topics.names(dataset, run).tolist())
    work = partial(slices.slices, session.user(), dataset, by, terms=terms, smallest_group=smallest)
    return session.cached(
        work, "slices", dataset.view, current.revision, names, by, terms, smallest
    )
