"""Planning a round, with its expected yield, and starting it."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from relook.core.choices import Tool
from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError, counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.rounds.plans import Plan
from relook.core.services import Dataset, reviewing, rounds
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
NEW, LINK = "new", "link"
BUDGET, EACH, THESE = "budget", "each", "these"
WAYS = {
    BUDGET: "Relook spends your votes where they should correct the most labels. It adds the posts "
    "that reviewers sent, and a few random ones to check itself against.",
    EACH: "Relook chooses the posts on which so many votes should correct the most labels, with "
    "those that reviewers sent and a few random ones. To choose them yourself, use “Ask "
    "annotators” on Posts or Map.",
    THESE: "The round holds the posts that you chose, and no others.",
}


def show(current: CurrentLabels) -> None:
    dataset, user = current.dataset, session.user()
    these = reviewing.selection(user, dataset, address.one(THESE))
    ways = {BUDGET: "A budget of votes", EACH: "A number of posts"}
    ways |= {} if these is None else {THESE: f"These {counted(len(these), 'post')}"}
    st.write(WAYS[way := choices.tabs("Ask for", "ask", ways)])
    if len(dataset.questions) > 1:
        words = (
            f"Posts are chosen for “{dataset.question.name}”, and annotators answer every question."
        )
        st.caption(plain(f"{words} doccano and Prodigy ask only that one."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        to = _fields(current, way)
        start = st.container(width="content")
    asked = _Asked(dataset, way, these if way == THESE else None, to)
    try:
        if unusual := _unusual(asked.settings()):
            st.caption(plain(f"More choices: {unusual}."))
        with st.spinner("Choosing posts"):
            plan = asked.plan(user)
    except RelookError as error:
        st.info(plain(explained(error)))
        return
    with start:
        about = rounds.marks(user, dataset)
        actions.button("Start this round", asked.start, plan, about=about, type="primary")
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


def _fields(current: CurrentLabels, way: str) -> str:
    """Returns where the round is to go."""
    if way == BUDGET:
        choices.whole_number("Budget, in votes", "budget", 500, step=100, width=150)
        choices.whole_number("Annotators at hand", "people", None, placeholder="Enough", width=150)
    else:
        if way == EACH:
            choices.whole_number("Posts", "posts", 200, step=50, width=150)
        choices.whole_number("People for each", "each", 3, width=150)
    places = {LINK: "A link to this dashboard"} | TOOLS
    usual = LINK if session.signed_in() else Tool.CSV  # others cannot come without a sign-in
    to = choices.one_of("Send to", "to", places, usual, width=230)
    with st.popover("More choices"), st.container(width=340):
        if way != THESE:
            title = "Share of the votes for random posts"
            st.slider(title, 0, 50, 10, format="%d%%", **choices.kept("control"))
            choices.whole_number("Flagged implications to have rewritten", "rewrites", 0)
        if way == BUDGET:
            choices.whole_number("Most votes that a post may end up with", "most", None)
        own = list(current.index("metadata"))
        st.multiselect("Your columns to send along", own, **choices.kept("send-along"))
        if to == LINK:
            choices.whole_number("Settled posts to mix in as hidden checks", "checks", 0)
            title = "Stop once a post's label cannot change"
            st.toggle(title, way == BUDGET, **choices.kept(f"stop-{way}"))
        else:
            st.toggle("Blind: annotators see no old labels", True, **choices.kept("blind"))
    return to


@dataclass(frozen=True)
class _Asked:
    """It reads the fields when it is asked, since a number may arrive with a click."""

    dataset: Dataset
    way: str
    post_ids: pd.Index | None
    to: str

    @property
    def tool(self) -> Tool:
        return Tool.CSV if self.to == LINK else Tool(self.to)

    def settings(self) -> Settings:
        field = choices.on_screen
        rest = {"columns": field("send-along")}
        if self.way != THESE:
            rest |= {"control": field("control") / 100, "rewrites": field("rewrites") or 0}
        if self.to == LINK:
            rest |= {"link": True, "checks": field("checks") or 0}
            rest["stop_early"] = field(f"stop-{self.way}")
        else:
            rest["blind"] = field("blind")
        if self.way == BUDGET:
            rest |= {"annotators": field("people"), "most_votes": field("most")}
            return Settings.asking(field("budget") or 0, None, None, **rest)
        posts = field("posts") or 0 if self.post_ids is None else len(self.post_ids)
        return Settings.asking(None, posts, field("each") or 0, **rest)

    def plan(self, user: User) -> Plan:
        return rounds.plan(user, self.dataset, self.settings(), self.tool, self.post_ids)

    def start(self, user: User, shown: Plan) -> None:
        plan = shown if shown.settings == self.settings() else self.plan(user)
        address.put("round", str(rounds.start(user, self.dataset, plan, self.tool).round))
        address.put("tool", self.tool)


def _unusual(chosen: Settings) -> str:
    """The choices that are out of sight, where they are not the usual ones."""
    words = {
        f"{chosen.control:.0%} for random posts": chosen.control != 0.1,
        f"at most {chosen.most_votes} votes on a post": chosen.most_votes,
        counted(chosen.rewrites, "rewrite"): chosen.rewrites,
        f"with {', '.join(chosen.columns)}": chosen.columns,
        "not blind": not chosen.blind,
        "no early stop": chosen.link and not chosen.each and not chosen.stop_early,
    }
    return "; ".join(said for said, applies in words.items() if applies)
