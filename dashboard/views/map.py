"""The cluster map, and the posts selected on it."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from relook.core import browsing
from relook.core.errors import counted
from relook.dashboard import session
from relook.dashboard.components import charts, jobs, text
from relook.jobs import wording

TOOLS = {"Click": "pan", "Lasso": "lasso"}
SHOWN_POSTS = 100


def show() -> None:
    dataset = session.dataset()
    maps = {wording.space(run): run for run in browsing.maps(dataset)}
    if not maps:
        return jobs.wait_for(dataset, "The map")
    with st.container(horizontal=True, gap="medium"):
        space = st.selectbox("Space", maps, width=210)
        colouring = st.segmented_control(
            "Colour by", charts.COLOURINGS, default="Cluster", required=True
        )
        tool = st.segmented_control("Select by", TOOLS, default="Click", required=True)
    posts = session.scored_posts(dataset, maps[space])
    labels = list(session.summary(dataset)["labels"])
    _map_and_selection(charts.cluster_map(posts, colouring, labels, TOOLS[tool]), posts)


@st.fragment
def _map_and_selection(figure: go.Figure, posts: pd.DataFrame) -> None:
    # A fragment, so that a selection does not rebuild the figure.
    left, right = st.columns([2, 1])
    event = left.plotly_chart(figure, on_select="rerun", config=charts.CONFIG)
    chosen = posts[posts.index.isin([point["customdata"] for point in event.selection.points])]
    with right:
        if chosen.empty:
            st.markdown("**Anchors**, largest cluster first")
            st.caption(
                "An anchor ◆ is the post nearest its cluster's centre. Select posts to read them."
            )
            _cards(browsing.anchors(posts))
        elif len(chosen) == 1:
            post = chosen.iloc[0]
            members = browsing.cluster_members(posts, post)
            st.html(text.card(post.text, _facts(post), main=True))
            st.markdown(f"**Its cluster** has {counted(len(members), 'other post')}")
            _cards(members, height=400)
        else:
            st.markdown(f"**{counted(len(chosen), 'post')} selected**, most doubtful label first")
            _cards(chosen.sort_values("error_score", ascending=False))


def _cards(posts: pd.DataFrame, height: int = 480) -> None:
    with st.container(height=height, border=False):
        shown = posts.head(SHOWN_POSTS)
        st.html("".join(text.card(post.text, _facts(post)) for _, post in shown.iterrows()))
        if len(posts) > SHOWN_POSTS:
            st.caption(f"These are the first {SHOWN_POSTS} of {len(posts):,}.")


def _facts(post: pd.Series) -> str:
    place = f"◆ anchor of cluster {post.cluster}" if post.is_anchor else f"cluster {post.cluster}"
    return f"{text.post_facts(post)} · {place}"
