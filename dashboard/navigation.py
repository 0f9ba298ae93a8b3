"""The pages, and links between them that need no view to import another."""

from collections.abc import Callable

import streamlit as st

ICONS = {
    "overview": "dashboard",
    "map": "scatter_plot",
    "review": "rule",
    "export": "download",
    "import": "upload",
    "datasets": "database",
}


def build(views: dict[str, Callable[[], None]]) -> st.Page:
    st.session_state.pages = {
        name: st.Page(view, title=name.title(), icon=f":material/{ICONS[name]}:", url_path=name)
        for name, view in views.items()
    }
    return st.navigation(list(st.session_state.pages.values()))


def go(name: str, **choices: str) -> None:
    st.switch_page(st.session_state.pages[name], query_params=st.query_params.to_dict() | choices)
