"""Planning a round, with its expected yield, and starting it."""

import streamlit as st

from relook.core.choices import Tool
from relook.core.dataset.round_settings import MOST_VOTES, Settings
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.rounds.planning import Plan
from relook.core.services import Dataset, rounds
from relook.dashboard import session
from relook.dashboard.components.text import errors_as_toasts, explained, plain

TOOLS = {
    Tool.CSV: "CSV",
    Tool.XLSX: "Excel, with a drop-down",
    Tool.JSONL: "JSONL",
    Tool.LABEL_STUDIO: "Label Studio",
    Tool.ARGILLA: "Argilla",
    Tool.DOCCANO: "doccano",
    Tool.PRODIGY: "Prodigy",
    Tool.MTURK: "MTurk",
}


def show(current: CurrentLabels) -> None:
    st.write(
        "Relook spends your votes where they should correct the most labels. It adds the posts "
        "that reviewers sent, and a few random ones to check itself against."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budget = st.number_input("Budget, in votes", 1, MOST_VOTES, 500, 100, width=170)
        tool = st.selectbox("Send to", TOOLS, format_func=TOOLS.__getitem__, width=230)
        with st.popover("More choices"), st.container(width=340):
            control = st.slider("Share of the budget for random posts", 0, 50, 10, format="%d%%")
            most = st.number_input("Most votes that a post may end up with", 2, 100, None)
            rewrites = st.number_input("Flagged implications to have rewritten", 0, MOST_VOTES)
            columns = st.multiselect("Your columns to send along", list(current.index("metadata")))
            blind = st.toggle("Blind: annotators see no old labels", True)
    settings = Settings(budget, control / 100, most, rewrites, blind, columns)
    try:
        with st.spinner("Choosing posts"):
            plan = rounds.plan(session.user(), current.dataset, settings, tool)
    except RelookError as error:
        st.info(plain(explained(error)))
        return
    st.info(plain(str(plan)))
    st.button(
        "Start this round", type="primary", on_click=_start, args=(current.dataset, plan, tool)
    )
    table = (
        plan.items.replace({"label": {"": "(none)"}})
        .groupby(["role", "label"])
        .agg(Posts=("key", "size"), Votes=("wanted", "sum"), Corrections=("expected", "sum"))
    )
    st.dataframe(
        table.round(1).reset_index(),
        width="content",
        hide_index=True,
        column_config={"role": "Why", "label": "Label now", "Corrections": "Expected corrections"},
    )


def _start(dataset: Dataset, plan: Plan, tool: Tool) -> None:
    with errors_as_toasts():
        started = rounds.start(session.user(), dataset, plan, tool)
        st.session_state.update({f"round-{dataset.id}": f"Round {started.round}", "tool": tool})
