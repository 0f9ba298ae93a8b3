"""The script that Streamlit runs: navigation, the sidebar, then the chosen page."""

from pathlib import Path

import streamlit as st

from relook.core.errors import RelookError
from relook.dashboard import navigation, session
from relook.dashboard.components.text import plain
from relook.dashboard.views import datasets, experiments, export, importing, map, overview, review

VIEWS = {
    "overview": overview.show,
    "map": map.show,
    "review": review.show,
    "export": export.show,
    "experiments": experiments.show,
    "import": importing.show,
    "datasets": datasets.show,
}

st.set_page_config("Relook", "🔎", layout="wide", initial_sidebar_state=230)
st.html(Path(__file__).with_name("style.css"))
try:
    navigation.run(VIEWS, session.sidebar)
except RelookError as error:
    st.error(plain(str(error)))
