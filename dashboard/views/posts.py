"""All posts as a table, with filters and bulk decisions."""

import hashlib
import math
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from relook.core.browsing.posts import with_text, worst
from relook.core.errors import counted
from relook.core.flags.queue import post_scores
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import browsing
from relook.dashboard import navigation, session
from relook.dashboard.components import bulk, cluster, filters, masking

PAGE = 100
ORDERS = {score.order: score.column for score in post_scores()} | {"As imported": None}


def show() -> None:
    dataset = session.dataset()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    titles = cluster.titles(dataset, run)
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = filters.ask(current, run, titles)
        order = st.selectbox("Order", ORDERS, label_visibility="collapsed", width=230)
    posts = browsing.posts(session.user(), current, run, wanted)
    if posts.empty:
        st.info("No post matches. Try fewer words or filters.")
        return bulk.undo_button(dataset)

    actions = st.container(horizontal=True, vertical_alignment="center")
    table, below = st.container(), st.container(horizontal=True, vertical_alignment="center")
    pages = math.ceil(len(posts) / PAGE)
    page = below.pagination(pages, key=f"page-{wanted}-{order}") if pages > 1 else 1
    first = worst(posts, None if wanted.like else ORDERS[order], page * PAGE)
    shown = first.iloc[(page - 1) * PAGE :]
    with table:
        ticked = shown.iloc[_table(current, shown, titles, below)]
    with actions:
        chosen, verb = (
            (ticked, "ticked") if len(ticked) else (posts, "found" if wanted else "in all")
        )
        st.markdown(f"**{counted(len(chosen), 'post')} {verb}**", width="content")
        bulk.buttons(current, chosen)
        if len(ticked) == 1 and run:
            st.button("More like this", on_click=filters.find_like, args=(dataset, ticked.index[0]))
        bulk.undo_button(dataset)
    filters.prepare_search(current)


def _table(
    current: CurrentLabels, posts: pd.DataFrame, titles: dict[int, str], below: DeltaGenerator
) -> list[int]:
    """Returns the ticked rows."""
    rows, _ = with_text(current.dataset, posts)
    rows = rows.assign(
        link=[navigation.link("post", id=key) for key in rows.key],
        status=rows.status.mask(rows.conflict, "in conflict"),
        cluster=rows.cluster.map(titles),
    )
    config = st.column_config
    columns: dict[str, Any] = {
        "link": config.LinkColumn("", display_text="open", width=50),
        "text": config.TextColumn("Post", width=440),
        "shown_label": "Label",
        **{
            score.column: config.NumberColumn(score.title, help=score.help, format="%.2f")
            for score in post_scores()
        },
        "status": "Status",
        "votes": "Votes",
        "cluster": "Cluster",
        "reviewer": "Reviewer",
        "key": "Your id",
    }
    with below:
        rows = masking.table(rows[list(columns)], ["text"], "posts")
    # Other rows get another key, so that a tick never moves to a post that was not ticked.
    key = hashlib.sha256(rows.index.to_numpy().tobytes()).hexdigest()
    return st.dataframe(
        rows,
        height=530,
        row_height=62,
        hide_index=True,
        column_config=columns,
        placeholder="",
        on_select="rerun",
        key=key,
    ).selection.rows
