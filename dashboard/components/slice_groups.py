"""One group of annotators against the others, on all posts and by topic."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from relook.core.review.annotators import rarest_label
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.evidence import Row
from relook.dashboard import address
from relook.dashboard.components import cards, choices, masking, paging, slice_charts, table
from relook.dashboard.components.colours import PALETTE, RAMP
from relook.dashboard.components.slice_rates import PAGE
from relook.dashboard.components.table import Column
from relook.dashboard.components.text import plain

ALL = "All groups"
PEOPLE_HELP = "In the group, and among the others."
DIFFERENCE_HELP = (
    "In percentage points, with its 95% interval. Each person counts about equally, so it need "
    "not be the gap between the two rates."
)
CAPTION = "Bars are 95% intervals. Red marks what differs after allowing for every comparison."


def show(current: CurrentLabels, found: pd.DataFrame, column: str, fields: DeltaGenerator) -> None:
    with fields:
        names = found.group.unique()
        group = choices.one_of(
            "By topic, for", f"group.{column}", names, placeholder=ALL, width=180
        )
        if current.values is None:
            labels, rarest = current.labels, rarest_label(current)
            label = choices.one_of("Label", "strict", labels, rarest, width=180)
            found, title = found[found.label == label], f"Votes for “{label}”, against the others'"
        else:
            title = "Ratings, against the others', as a share of the scale"
        hide = group is not None and masking.hides_text("slices")
    st.markdown(_verdict(found))
    rows = found[found.topic.isna()] if group is None else found[found.group == group]
    topics = rows.name.mask((rows.name != "") & hide, masking.HIDDEN).replace("", "All posts")
    rows = rows.assign(title=rows.group if group is None else topics)
    # All posts first, and then the topics from the clearest difference.
    rows = rows.assign(rank=rows.p_value.where(rows.topic.notna(), -1)).sort_values(
        "rank", kind="stable"
    )
    left, right = st.columns([4, 6], gap="medium")
    with right:
        above = st.container()
        rows = rows.iloc[paging.pages("group-page", len(rows), PAGE, group)]
        with above:
            lines = {row.Index: row for row in rows.itertuples()}
            table.show("group-order", _columns("Group" if group is None else "Topic"), lines, "")
    with left:
        colours = [RAMP[-1] if differs else PALETTE[0] for differs in rows.differs]
        names = rows.title.tolist()
        slice_charts.show(slice_charts.intervals(rows, "difference", names, title, 0, colours))
        st.caption(CAPTION)


def _verdict(found: pd.DataFrame) -> str:
    if names := [f"“{plain(name)}”" for name in found.group[found.differs == 1].unique()]:
        return f"**Different from the others on the same posts:** {', '.join(names)}."
    return "**No group clearly differs** on the same posts. The bars show how far one still could."


def _columns(title: str) -> list[Column]:
    def name(row: Row) -> str:
        words = cards.facts(row.title)
        if pd.notna(row.topic):
            target = address.link("posts", topic=str(row.topic))
            words = cards.link_tag(target, words, 'style="color:inherit"')
        return words + '<div class="facts"><b class="conflict">differs</b></div>' * row.differs

    def difference(row: Row) -> str:
        interval = cards.facts(f"{100 * row.low:+.0f} to {100 * row.high:+.0f}")
        return f'{100 * row.difference:+.0f}<div class="facts">{interval}</div>'

    numbers = [
        ("People", lambda row: f"{row.people:,} and {row.other_people:,}", PEOPLE_HELP),
        ("Posts", lambda row: f"{row.posts:,}", "With votes from both the group and the others."),
        ("Theirs", lambda row: f"{row.rate:.0%}", "The group's rate on those posts."),
        ("Others'", lambda row: f"{row.others_rate:.0%}", "The others' rate on those posts."),
        ("Difference", difference, DIFFERENCE_HELP),
    ]
    return [Column(title, name, kind="wide"), *(Column(*one, kind="number") for one in numbers)]
