"""What is chosen on the map, and the panel that shows it."""

from dataclasses import dataclass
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
from relook.dashboard import address
from relook.dashboard.components import bulk, cards, cluster, filters

ANCHOR = "anchor"  # the open cluster, in the address


@dataclass
class Choice:
    post: int | None = None
    lasso: np.ndarray | None = None
    zoom: Region | None = None
    wanted: Filters | None = None

    def take(self, gesture: dict[str, Any] | None, run: Run) -> None:
        gesture = gesture or {}
        outline = gesture.get("lasso")
        self.lasso = np.column_stack([outline["x"], outline["y"]]) if outline else None
        self.post = gesture.get("post")
        self.zoom = Region(*gesture["view"]) if gesture.get("view") else self.zoom
        cluster.open_cluster(ANCHOR, run, gesture.get("cluster"))

    def follow(self, wanted: Filters, run: Run) -> None:
        """A new search takes the place of what was chosen."""
        if self.wanted not in (None, wanted):
            self.take(None, run)
        self.wanted = wanted

    def zoom_to(self, region: Region | None, run: Run) -> None:
        self.zoom = region
        self.take(None, run)


def show(
    current: CurrentLabels, run: Run, posts: pd.DataFrame, choice: Choice, filtered: bool
) -> int | None:
    """`posts` are the `scored` ones that pass the filters. Returns the cluster that is open."""
    opened = cluster.opened(ANCHOR, current, run)
    with st.container(horizontal=True, gap="small"):
        link: dict[str, Any] = {"type": "tertiary"}
        if address.get(ANCHOR) or choice.post or choice.lasso is not None:
            st.button(
                "Back", icon=":material/arrow_back:", on_click=choice.take, args=(None, run), **link
            )
        if choice.zoom:
            st.button(
                "Whole map",
                icon=":material/zoom_out:",
                on_click=choice.zoom_to,
                args=(None, run),
                **link,
            )
        bulk.undo_button(current.dataset)
    if opened:
        cluster.show(current, run, posts, opened, ANCHOR)
    elif choice.post and choice.post in posts.index:
        _post(current, run, posts.loc[[choice.post]])
    elif choice.lasso is not None:
        region = Region.around(choice.lasso[:, 0], choice.lasso[:, 1], 0.05)
        with _listing(current, plane.inside(posts, choice.lasso), "selected", region):
            st.button(
                "Zoom in",
                help="Draw more of this region.",
                on_click=choice.zoom_to,
                args=(region, run),
            )
    elif filtered:
        _listing(current, posts, "alike" if "likeness" in posts else "found", choice.wanted)
    else:
        st.caption(
            "Nearby posts mean similar things. Click an anchor ◆ to open its cluster, click a dot "
            "to read it, drag around a region to select it, and scroll to zoom. The anchors:"
        )
        anchors = posts[posts.distance.to_numpy() == 0]
        sizes = np.bincount(posts.cluster)
        anchors = anchors.sort_values("cluster", key=lambda own: -sizes[own])
        cards.post_list(current.dataset, anchors, "distance", run.id)
    return opened


def _post(current: CurrentLabels, run: Run, post: pd.DataFrame) -> None:
    key = with_text(current.dataset, post)[0].key.iloc[0]
    with st.container(horizontal=True, gap="xsmall"):
        st.button("More like this", f"like-{key}", on_click=filters.find_like, args=(key,))
        if number := post.cluster.iloc[0]:
            st.button("Its cluster", on_click=cluster.open_cluster, args=(ANCHOR, run, number))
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
