"""The imports and answers that a dataset is made of, and undoing them."""

from functools import partial
from typing import Any

import streamlit as st

from relook.core.importing.report import Report
from relook.core.services import Dataset, batches
from relook.core.services.users import User
from relook.dashboard import address, changes, session
from relook.dashboard.components import actions, jobs, paging, reports
from relook.dashboard.components.text import plain

PAGE = 20


def show() -> None:
    dataset = address.dataset()
    st.header("Batches", anchor=False)
    st.caption(
        "Each import, upload of a round's answers and second opinion is a batch. Undoing one "
        "leaves the dataset as if it had never come. Nothing is deleted, so it can be redone."
    )
    changes.watch(partial(batches.marks, session.user(), dataset))
    newest_first = list(batches.list_batches(session.user(), dataset).itertuples())[::-1]
    stored = batches.reports(session.user(), dataset)
    above, part = st.container(), paging.pages("batch-page", len(newest_first), PAGE)
    with above:
        for batch in newest_first[part]:
            _card(dataset, batch, stored[batch.batch - 1])


def _card(dataset: Dataset, batch: Any, report: Report) -> None:
    number = batch.batch
    titles = {"import": "Import", "opinion": "Second opinion"}
    what = titles.get(batch.kind, f"Answers to round {batch.round}")
    when = f"{batch.time[:10]} {batch.time[11:16]} UTC"
    with st.container(border=True, key=f"batch-{number}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            badge = " :orange-badge[Undone]" * batch.undone
            st.markdown(f"**{number} · {what}** {plain(batch.files)}{badge}", width="stretch")
            st.caption(plain(f"{batch.by}, {when}" if batch.by else when), width="content")
            verb = "Redo" if batch.undone else "Undo"
            words, explain = f"{verb} batch {number}", partial(_explain, dataset, batch)
            change = _set_undone, dataset, batch
            actions.confirmed(f"{verb}…", f"{words}?", explain, words, *change)
        write = st.caption if batch.undone else st.markdown
        write(plain(report.headline if report.second_opinion else f"It brought {report.effects}."))
        if batch.read_with:
            st.caption(plain(f"Read with {batch.read_with}"))
        if report.rows or report.remarks:
            with st.expander("Report"):
                reports.details(report, f"{dataset.token}-{number}")


def _set_undone(user: User, dataset: Dataset, batch: Any) -> None:
    batches.set_undone(user, dataset, batch.batch, not batch.undone)
    if batch.kind == "opinion":
        jobs.rank_again(user, dataset)


def _explain(dataset: Dataset, batch: Any) -> None:
    st.caption(plain(" · ".join(filter(None, [dataset.name, batch.files]))))
    st.markdown(plain(batches.consequences(session.user(), dataset, batch.batch)))
    st.caption("These counts are of the dataset as it is today, with its other batches.")
