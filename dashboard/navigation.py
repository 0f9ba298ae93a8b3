"""The pages, and links between them that need no view to import another."""

from collections.abc import Callable

import streamlit as st

ICONS = {
    "overview": "dashboard",
    "map": "scatter_plot",
    "review": "rule",
    "export": "download",
    "experiments": "science",
    "import": "upload",
    "datasets": "database",
}


def run(views: dict[str, Callable[[], None]], sidebar: Callable[[], bool]) -> None:
    """Show the chosen page, or Import while `sidebar` finds no dataset."""
    pages = {
        name: st.Page(view, title=name.title(), icon=f":material/{ICONS[name]}:", url_path=name)
        for name, view in views.items()
    }
    page = st.navigation(list(pages.values()))
    wanted = st.session_state.pop("go_to", None) if sidebar() else "import"
    if wanted and pages[wanted].title != page.title:
        st.switch_page(pages[wanted])
    page.run()


def go(name: str, choices: dict[str, str]) -> None:
    """A button's callback: open a page, with these values in the widgets of these keys."""
    st.session_state.update(choices, go_to=name)
