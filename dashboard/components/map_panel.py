"""What is chosen on the map, and the panel that shows it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from relook.core.browsing import plane
from relook.core.browsing.filters import Filters
from relook.core.browsing.plane import Region
from relook.core.browsing.posts import with_text
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Run
from relook.dashboard import address, session
from relook.dashboard.components import bulk, cards, choices, cluster, filters, table, topic
from relook.dashboard.components.table import Column

ANCHOR, REGION = "anchor", "region"  # the open cluster and the open topic, in the address
HELP = (
    "Nearby posts mean similar things. Click a name, an anchor ◆ or a dot. Drag to select, with "
    "Shift to add more. Scroll to zoom, and double-click to start afresh."
)


@dataclass
class Choice:
    post: int | None = None
    outlines: list[list[list[float]]] = field(default_factory=list)
    view: Region | None = None  # the reader's, unless it is the whole map
    turn: int = 0  # counts the views that a button has asked for
    taken: int = 0  # the id of the last gesture
    wanted: Filters | None = None

    def take(self, gestures: list[dict[str, Any]] | None) -> None:
        for gesture in (one for one in gestures or () if one["id"] > self.taken):
            self.taken, self.view = gesture["id"], gesture["view"] and Region(*gesture["view"])
            if gesture.keys() - {"id", "view"}:
                self.choose(gesture)

    def choose(self, gesture: dict[str, Any]) -> None:
        """One thing at a time is chosen, so an empty gesture leaves nothing."""
        kept = self.outlines if gesture.get("adds") else []
        self.outlines = [*kept, gesture["lasso"]] if "lasso" in gesture else []
        self.post = gesture.get("post")
        address.put(ANCHOR, str(gesture.get("cluster") or ""))
        address.put(REGION, str(gesture.get("topic") or ""))

    def follow(self, wanted: Filters) -> None:
        """A new search takes the place of what was chosen."""
        if self.wanted not in (None, wanted):
            self.choose({})
        self.wanted = wanted

    def zoom_to(self, region: Region | None) -> None:
        self.view, self.turn = region, self.turn + 1


def groups(current: CurrentLabels, run: Run) -> tuple[int | None, int | None]:
    """The open cluster, or else the open topic."""
    opened = cluster.opened(ANCHOR, current, run)
    return opened, None if opened else topic.opened(REGION, current, run)


def show(
    current: CurrentLabels,
    run: Run,
    posts: pd.DataFrame,
    choice: Choice,
    opened: int | None,
    region: int | None,
) -> None:
    """`posts` are the `scored` ones that pass the filters."""
    with st.container(horizontal=True, gap="small"):
        if address.get(ANCHOR) or address.get(REGION) or choice.post or choice.outlines:
            look: dict[str, Any] = {"icon": ":material/arrow_back:", "type": "tertiary"}
            st.button("Back", on_click=choice.choose, args=[{}], **look)
        bulk.undo_button(current.dataset)
    if opened:
        cluster.show(current, run, posts, opened, ANCHOR)
    elif region:
        topic.show(current, run, posts, region)
    elif choice.post and choice.post in posts.index:
        _post(current, posts.loc[[choice.post]], choice)
    elif choice.outlines:
        corners = np.concatenate(choice.outlines)
        around = Region.around(corners[:, 0], corners[:, 1], 0.05)
        with _listing(current, plane.inside(posts, choice.outlines), "selected", corners.sum()):
            st.button("Zoom in", on_click=choice.zoom_to, args=[around])
    elif choice.wanted:
        _listing(current, posts, "alike" if "likeness" in posts else "found", choice.wanted)
    else:
        st.caption(HELP)
        _contents(current, run, posts)


def _contents(current: CurrentLabels, run: Run, posts: pd.DataFrame) -> None:
    """The topics or the anchors, each of which a click opens."""
    topics = session.measured_topics(current, run)
    if len(topics) and choices.tabs("List", "list", ["Topics", "Anchors"]) == "Topics":
        return topic.listing(current, run, "map-topics", REGION, brief=True)
    clusters, titles = session.measured_clusters(current, run), cluster.titles(current.dataset, run)
    clusters = clusters.sort_values("size", ascending=False, kind="stable")
    anchors, _ = with_text(current.dataset, posts.loc[clusters.anchor_id])

    def cell(row: Any) -> str:
        said = cards.facts(titles[row.Index], counted(row.size, "post"))
        about = f"{cards.chip(row.label, current.labels)}<button>◆ {said}</button>"
        return f'{cards.masked_html(anchors.text[row.anchor_id])}<div class="facts">{about}</div>'

    rows = {row.Index: row for row in clusters.itertuples()}
    table.show("map-anchors", [Column("Anchor", cell, kind="wide")], rows, "", opening=ANCHOR)
    return None


def _post(current: CurrentLabels, post: pd.DataFrame, choice: Choice) -> None:
    key = with_text(current.dataset, post)[0].key.iloc[0]
    with st.container(horizontal=True, gap="xsmall"):
        st.button("More like this", f"like-{key}", on_click=filters.find_like, args=(key,))
        for group in ("cluster", "topic"):
            if number := int(post[group].iloc[0]):
                st.button(f"Its {group}", on_click=choice.choose, args=[{group: number}])
        bulk.buttons(current, post, "Decide")
    cards.post_list(current.dataset, post, "error_score", key)


def _listing(
    current: CurrentLabels, posts: pd.DataFrame, verb: str, about: object
) -> DeltaGenerator:
    """Returns its row of buttons."""
    by = "likeness" if "likeness" in posts else "error_score"
    order = ", most doubtful label first" if len(posts) > 1 and by == "error_score" else ""
    st.markdown(f"**{counted(len(posts), 'post')} {verb}**{order}")
    with (row := st.container(horizontal=True, gap="xsmall")):
        if len(posts):
            bulk.buttons(current, posts)
    cards.post_list(current.dataset, posts, by, about)
    return row
