"""What Streamlit runs for each visit: navigation, the sidebar, then the chosen page."""

from pathlib import Path

import streamlit as st

from relook.dashboard import changes, navigation
from relook.dashboard.components import actions, scripts
from relook.dashboard.components.text import errors_on_the_page
from relook.dashboard.views import (
    annotators,
    answer,
    batches,
    clusters,
    datasets,
    experiments,
    export,
    importing,
    map,
    opinions,
    overview,
    post,
    posts,
    review,
    rounds,
    slices,
    topics,
    welcome,
)

VIEWS = {
    "overview": overview.show,
    "review": review.show,
    "posts": posts.show,
    "opinions": opinions.show,
    "map": map.show,
    "topics": topics.show,
    "clusters": clusters.show,
    "rounds": rounds.show,
    "slices": slices.show,
    "annotators": annotators.show,
    "export": export.show,
    "experiments": experiments.show,
    "import": importing.show,
    "batches": batches.show,
    "datasets": datasets.show,
    "post": post.show,
    "answer": answer.show,
}


def show() -> None:
    st.set_page_config("Relook", "🔎", layout="wide", initial_sidebar_state=210)
    for sheet in ("style.css", "deck.css", "map.css"):
        st.html(Path(__file__).with_name(sheet))
    with st.container(key="unseen-page"):
        scripts.mount("page", "page")
    timer = st.container(key="unseen-timer")
    actions.wait()
    changes.begin()
    with errors_on_the_page():
        navigation.run(VIEWS, welcome.show)
    with timer:
        changes.poll()
