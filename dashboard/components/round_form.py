"""Planning a round, with its expected yield, and starting it."""

from typing import Any

import streamlit as st

from relook.core.choices import Tool
from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError, counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.rounds.planning import Plan
from relook.core.services import Dataset, rounds
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, choices, masking
from relook.dashboard.components.text import explained, plain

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
    dataset, user = current.dataset, session.user()
    if len(dataset.questions) > 1:
        words = (
            f"Posts are chosen for “{dataset.question.name}”, and annotators answer every question."
        )
        st.caption(plain(f"{words} doccano and Prodigy ask only that one."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices.whole_number("Budget, in votes", "budget", 500, step=100, width=170)
        tool = choices.one_of("Send to", "tool", TOOLS, width=230)
        with st.popover("More choices"), st.container(width=340):
            title = "Share of the budget for random posts"
            st.slider(title, 0, 50, 10, format="%d%%", **_kept("control"))
            choices.whole_number("Most votes that a post may end up with", "most", None)
            choices.whole_number("Flagged implications to have rewritten", "rewrites", 0)
            own = list(current.index("metadata"))
            st.multiselect("Your columns to send along", own, **_kept("send-along"))
            st.toggle("Blind: annotators see no old labels", True, **_kept("blind"))
        start = st.container(width="content")
    try:
        if unusual := _unusual(settings := _settings()):
            st.caption(plain(f"More choices: {unusual}."))
        with st.spinner("Choosing posts"):
            plan = rounds.plan(user, dataset, settings, tool)
    except RelookError as error:
        st.info(plain(explained(error)))
        return
    with start:
        about = rounds.count(user, dataset)
        actions.button("Start this round", _start, dataset, plan, tool, about=about, type="primary")
    st.info(plain(str(plan)))
    table = (
        plan.items.assign(label=plan.items.label.replace("", "(none)").str.replace("\n", "; "))
        .groupby(["role", "label"])
        .agg(Posts=("key", "size"), Votes=("wanted", "sum"), Corrections=("expected", "sum"))
    )
    titles = {"role": "Why", "label": "Label now", "Corrections": "Expected corrections"}
    masking.table(
        table.round(1).reset_index(), width="content", height="content", column_config=titles
    )


def _kept(name: str) -> dict[str, Any]:
    return {"key": address.field_key(name), "persist_state": "session"}


def _settings() -> Settings:
    names = "budget", "control", "most", "rewrites", "blind", "send-along"
    budget, control, most, rewrites, *rest = map(choices.on_screen, names)
    return Settings(budget, control / 100, most, rewrites or 0, *rest)


def _unusual(chosen: Settings) -> str:
    """The choices that are out of sight, where they are not the usual ones."""
    words = {
        f"{chosen.control:.0%} for random posts": chosen.control != 0.1,
        f"at most {chosen.most_votes} votes on a post": chosen.most_votes,
        counted(chosen.rewrites, "rewrite"): chosen.rewrites,
        f"with {', '.join(chosen.columns)}": chosen.columns,
        "not blind": not chosen.blind,
    }
    return "; ".join(said for said, applies in words.items() if applies)


def _start(user: User, dataset: Dataset, plan: Plan, tool: Tool) -> None:
    # A number that was typed just before the click arrives with it.
    if (settings := _settings()) != plan.settings:
        plan = rounds.plan(user, dataset, settings, tool)
    address.put("round", str(rounds.start(user, dataset, plan, tool).round))
