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
from relook.core.browsing.posts import worst
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Run
from relook.dashboard.components import bulk, cards, cluster, filters

HEIGHT = 500


@dataclass
class Choice:
    post: int | None = None
    lasso: np.ndarray | None = None
    zoom: Region | None = None
    wanted: Filters = field(default_factory=Filters)

    def take(self, gesture: dict[str, Any] | None, run: Run) -> None:
        gesture = gesture or {}
        outline = gesture.get("lasso")
        self.lasso = np.column_stack([outline["x"], outline["y"]]) if outline else None
        self.post = gesture.get("post")
        self.zoom = Region(*gesture["view"]) if gesture.get("view") else self.zoom
        cluster.open_cluster(run, gesture.get("cluster"))

    def follow(self, wanted: Filters, run: Run) -> None:
        """A new search takes the place of what was chosen."""
        if wanted != self.wanted:
            self.wanted = wanted
            self.take(None, run)

    def zoom_to(self, region: Region | None, run: Run) -> None:
        self.zoom = region
        self.take(None, run)


def show(
    current: CurrentLabels, run: Run, posts: pd.DataFrame, choice: Choice, filtered: bool
) -> None:
    """`posts` are the `scored` ones that pass the filters."""
    opened = cluster.opened(run)
    with st.container(horizontal=True, gap="small"):
        link: dict[str, Any] = {"type": "tertiary"}
        if opened or choice.post or choice.lasso is not None:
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
        cluster.show(current, run, posts, opened, HEIGHT - 150)
    elif choice.post and choice.post in posts.index:
        _post(current, run, posts.loc[[choice.post]])
    elif choice.lasso is not None:
        region = Region.around(choice.lasso[:, 0], choice.lasso[:, 1], 0.05)
        with _listing(current, plane.inside(posts, choice.lasso), "selected"):
            st.button(
                "Zoom in",
                help="Draw more of this region.",
                on_click=choice.zoom_to,
                args=(region, run),
            )
    elif filtered:
        _listing(current, posts, "alike" if "likeness" in posts else "found")
    else:
        st.caption(
            "Nearby posts mean similar things. Click an anchor ◆ to open its cluster, click a dot "
            "to read it, drag around a region to select it, and scroll to zoom. The anchors:"
        )
        anchors = posts[posts.distance.to_numpy() == 0]
        sizes = np.bincount(posts.cluster)
        anchors = anchors.sort_values("cluster", key=lambda own: -sizes[own])
        cards.post_list(current.dataset, anchors, len(anchors), HEIGHT + 20, "distance")


def _post(current: CurrentLabels, run: Run, post: pd.DataFrame) -> None:
    dataset = current.dataset
    cards.post_list(dataset, post, 1, HEIGHT, "error_score")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("More like this", on_click=filters.find_like, args=(dataset, post.index[0]))
        if number := post.cluster.iloc[0]:
            st.button("Its cluster", on_click=cluster.open_cluster, args=(run, number))
        bulk.buttons(current, post)


def _listing(current: CurrentLabels, posts: pd.DataFrame, verb: str) -> DeltaGenerator:
    """Returns its row of buttons."""
    by = "likeness" if "likeness" in posts else "error_score"
    order = ", most doubtful label first" if len(posts) > 1 and by == "error_score" else ""
    st.markdown(f"**{counted(len(posts), 'post')} {verb}**{order}")
    with (row := st.container(horizontal=True, gap="xsmall")):
        if len(posts):
            bulk.buttons(current, posts)
    cards.post_list(current.dataset, worst(posts, by, cards.LISTED), len(posts), HEIGHT, by)
    return row
