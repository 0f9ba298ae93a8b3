"""The imports and answers that a dataset is made of, and undoing them."""

from typing import Any

import streamlit as st

from relook.core.errors import counted
from relook.core.importing.report import Report
from relook.core.services import Dataset, batches
from relook.dashboard import session
from relook.dashboard.components import reports
from relook.dashboard.components.text import errors_as_toasts, plain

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
            st.markdown(f"**{number} · {what}** {plain(batch.files)}{badge}", width="stretch")
            st.caption(plain(f"{batch.by}, {when}" if batch.by else when), width="content")
            verb = "Redo" if batch.undone else "Undo"
            if st.button(f"{verb}…", f"ask-{key}-{verb}"):
                st.dialog(f"{verb} batch {number}?")(_confirm)(dataset, batch, verb)
        write = st.caption if batch.undone else st.markdown
        write(plain(f"It brought {report.effects}."))
        if batch.read_with:
            st.caption(plain(f"Read with {batch.read_with}"))
        if report.rows:
            with st.expander("Report"):
                reports.details(report)


def _confirm(dataset: Dataset, batch: Any, verb: str) -> None:
    user, number = session.user(), batch.batch
    with errors_as_toasts():
        st.caption(plain(" · ".join(filter(None, [dataset.name, batch.files]))))
        st.markdown(plain(batches.consequences(user, dataset, number)))
        st.caption("These counts are of the dataset as it is today, with its other batches.")
        with st.container(horizontal=True):
            confirmed = st.button(f"{verb} batch {number}", type="primary")
            cancelled = st.button("Cancel")
        if confirmed:
            with errors_as_toasts():
                batches.set_undone(user, dataset, number, verb == "Undo")
        if confirmed or cancelled:
            st.rerun()
