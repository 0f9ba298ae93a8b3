"""The topics, those most contested beyond their labels first, beside the one that is open."""

import streamlit as st

from relook.core.browsing import topics
from relook.core.browsing.posts import scored
from relook.dashboard import address, session
from relook.dashboard.components import bulk, jobs, topic

OPEN = "subject"  # in the address


def show() -> None:
    dataset = address.dataset()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    if not run or topics.named(dataset, run).empty:
        return jobs.wait_for(dataset, "The list of topics")
    left, right = st.columns([6, 6], gap="medium")
    with left:
        st.markdown("A **topic** is a subject, whatever its posts' labels. Click one to read it.")
        topic.listing(current, run, "topic-order", OPEN)
        bulk.undo_button(dataset)
    with right.container(gap="xsmall", key="panel"):
        if number := topic.opened(OPEN, current, run):
            topic.show(current, run, scored(current, run), number)
