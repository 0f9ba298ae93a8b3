"""The imports and answers that a dataset is made of, and undoing them."""

from typing import Any

import streamlit as st

from relook.core.errors import counted
from relook.core.importing.report import Report
from relook.core.services import Dataset, batches
from relook.dashboard import session
from relook.dashboard.components import reports
from relook.dashboard.components.text import errors_as_toasts, plain, toast

AT_FIRST = 20


def show() -> None:
    dataset = session.dataset()
    st.header("Batches", anchor=False)
    st.caption(
        "Each import, and each upload of a round's answers, is a batch. Undoing one leaves the "
        "dataset as if it had never come. Nothing is deleted, so it can be redone."
    )
    newest_first = list(batches.list_batches(session.user(), dataset).itertuples())[::-1]
    stored = batches.reports(session.user(), dataset)
    for batch in newest_first[:AT_FIRST]:
        _card(dataset, batch, stored[batch.batch - 1])
    if (older := newest_first[AT_FIRST:]) and st.toggle(f"Show {counted(len(older), 'older one')}"):
        for batch in older:
            _card(dataset, batch, stored[batch.batch - 1])


def _card(dataset: Dataset, batch: Any, report: Report) -> None:
    number, key = batch.batch, f"{dataset.token}-{batch.batch}"
    what = "Import" if batch.kind == "import" else f"Answers to round {batch.round}"
    when = f"{batch.time[:10]} {batch.time[11:16]} UTC"
    with st.container(border=True, key=f"batch-{number}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            badge = " :orange-badge[Undone]" * batch.undone
            st.markdown(f"**{number} · {what}**{badge} {plain(batch.files)}", width="stretch")
            st.caption(plain(f"{batch.by}, {when}" if batch.by else when), width="content")
            verb = "Redo" if batch.undone else "Undo"
            if st.button(f"{verb}…", f"ask-{key}-{verb}"):
                _confirm(dataset, number, verb)
        st.markdown(plain(f"It brought {report.effects}."))
        if batch.read_with:
            st.caption(plain(f"Read with {batch.read_with}"))
        if report.rows:
            with st.expander("Report"):
                reports.details(report)


@st.dialog("Please confirm")
def _confirm(dataset: Dataset, number: int, verb: str) -> None:
    with errors_as_toasts():
        effects = batches.contribution(session.user(), dataset, number)
        does = "takes back" if verb == "Undo" else "brings"
        st.markdown(plain(f"{verb}ing batch {number} {does} {effects}."))
        if st.button(f"{verb} batch {number}", type="primary"):
            with errors_as_toasts():
                toast(batches.set_undone(session.user(), dataset, number, verb == "Undo"))
            st.rerun()
