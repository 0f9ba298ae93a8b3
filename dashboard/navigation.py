"""The pages, and links between them that need no view to import another."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from relook.dashboard import session

ICONS = {
    "overview": "dashboard",
    "review": "rule",
    "posts": "table_rows",
    "map": "scatter_plot",
    "clusters": "workspaces",
    "rounds": "cycle",
    "annotators": "group",
    "export": "download",
    "experiments": "science",
    "import": "upload",
    "batches": "stacks",
    "datasets": "database",
}
FOR_LEADS = ("rounds", "export", "experiments", "import", "batches", "datasets")
WITHOUT_POSTS = ("experiments", "import", "batches", "datasets")
View = Callable[[], None]


def run(views: dict[str, View], sidebar: Callable[[str], bool], welcome: View) -> None:
    """Show the chosen page: Import while `sidebar` finds no dataset, and first `welcome`."""
    closed = () if session.is_lead() else FOR_LEADS
    pages = {
        name: st.Page(view, title=name.title(), icon=f":material/{ICONS[name]}:", url_path=name)
        if name in ICONS and name not in closed
        else st.Page(view, title=name.title(), url_path=name, visibility="hidden")
        for name, view in views.items()
    }
    page = st.navigation(list(pages.values()), expanded=True)
    has_data = sidebar(page.title.lower())
    if closed and not has_data:
        st.info("There is no dataset yet. A lead has to import one.")
        return
    if page.title.lower() in closed:
        st.info(f"The {page.title} page is for leads, and you are a reviewer here.")
        return
    wanted = st.session_state.pop("go_to", None) if has_data else "import"
    if wanted and pages[wanted].title != page.title:
        st.switch_page(pages[wanted])
    if page.title != "Import" and not session.reviewer():
        welcome()
    elif page.title.lower() in WITHOUT_POSTS or len(
        session.current_labels(session.dataset()).posts
    ):
        page.run()
    else:
        st.info("This dataset has no posts, as its imports are undone. Batches can redo them.")


def go(name: str, choices: dict[str, Any]) -> None:
    """A button's callback: open a page, with these values in the widgets of these keys."""
    st.session_state.update(choices, go_to=name)


def link(name: str, **query: str) -> str:
    """An address within the open dataset, which anyone can follow."""
    return f"{name}?{urlencode({'dataset': st.session_state.dataset} | query)}"
