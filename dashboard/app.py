"""The script that Streamlit runs: navigation, the sidebar, then the chosen page."""

from pathlib import Path

import streamlit as st

from relook.core.errors import RelookError
from relook.dashboard import navigation, session
from relook.dashboard.components.text import plain
from relook.dashboard.views import export, map, overview, review

VIEWS = {"overview": overview.show, "map": map.show, "review": review.show, "export": export.show}

st.set_page_config("Relook", "🔎", layout="wide", initial_sidebar_state=230)
st.html(Path(__file__).with_name("style.css"))
page = navigation.build(VIEWS)
try:
    if session.sidebar():
        page.run()
    else:
        st.header("No datasets yet")
        st.write("Import one in a terminal, then reload this page.")
        st.code("relook import posts.csv --dataset NAME", language=None)
except RelookError as error:
    st.error(plain(str(error)))
