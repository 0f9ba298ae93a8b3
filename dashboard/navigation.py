"""The pages, and what has to hold before each is shown."""

from collections.abc import Callable

import streamlit as st

from relook.core.choices import Role
from relook.core.services import Dataset, datasets
from relook.dashboard import address, changes, session
from relook.dashboard.components import jobs, sidebar
from relook.dashboard.components.text import errors_on_the_page, plain

GROUPS = {
    "Triage": {
        "overview": "dashboard",
        "review": "rule",
        "posts": "table_rows",
        "opinions": "forum",
    },
    "Explore": {
        "map": "scatter_plot",
        "topics": "topic",
        "clusters": "workspaces",
        "annotators": "group",
        "slices": "bar_chart",
        "experiments": "science",
    },
    "Correct": {"rounds": "cycle", "export": "download"},
    "Data": {"import": "upload", "batches": "stacks", "datasets": "database"},
}
ICONS = {name: icon for group in GROUPS.values() for name, icon in group.items()}
FOR_LEADS = (
    *("opinions", "slices", "rounds", "export", "experiments"),
    *("import", "batches", "datasets"),
)
WITHOUT_DATASET = ("experiments", "import", "datasets")
WITHOUT_POSTS = (*WITHOUT_DATASET, "batches")
WITH_SCORES = (
    "overview",
    "review",
    "posts",
    "map",
    "topics",
    "clusters",
    "rounds",
    "post",
    "opinions",
)
View = Callable[[], None]


def run(views: dict[str, View], welcome: View) -> None:
    pages = {name: _page(name, view) for name, view in views.items()}
    groups = {title: [pages[name] for name in names] for title, names in GROUPS.items()}
    groups["Triage"] += [page for name, page in pages.items() if name not in ICONS]
    page = st.navigation(groups, expanded=True)
    if changes.watch(session.role) == Role.ANNOTATOR or page is pages["answer"]:
        return _answer(views["answer"], welcome)
    every = prepare(name := page.title.lower())
    sidebar.show(every, name)
    wanted = st.session_state.pop("go_to", name)
    if session.is_lead() and not (every or address.missing()):
        wanted = "import"
    if wanted != name:
        st.switch_page(pages[wanted])
    if not session.reviewer():
        return welcome()
    if obstacle := _obstacle(name):
        st.info(plain(obstacle))
    else:
        with errors_on_the_page():
            if name in WITH_SCORES:
                jobs.outdated_scores(address.dataset())
            page.run()
    address.write()


def prepare(page: str) -> list[Dataset]:
    """Read what every page depends on, and watch it. Returns all datasets."""
    changes.watch(session.read_preferences)
    changes.watch(lambda: datasets.all_datasets(session.user()))
    address.read(every := datasets.all_datasets(session.user()), page)
    return every


def _answer(view: View, welcome: View) -> None:
    """Whichever page an annotator asks for, and without the choice of a dataset."""
    changes.watch(session.read_preferences)
    if not session.reviewer():
        return welcome()
    with st.sidebar:
        sidebar.reviewer()
    view()


def _page(name: str, view: View) -> st.Page:
    is_open = session.is_lead() or (name not in FOR_LEADS and session.role() == Role.REVIEWER)
    if name in ICONS and is_open:
        return st.Page(view, title=name.title(), icon=f":material/{ICONS[name]}:", url_path=name)
    return st.Page(view, title=name.title(), url_path=name, visibility="hidden")


def _obstacle(page: str) -> str:
    if page in FOR_LEADS and not session.is_lead():
        return f"The {page.title()} page is for leads, and you are a reviewer here."
    if page in WITHOUT_DATASET:
        return ""
    if not (dataset := address.dataset_if_any()):
        if address.missing() and session.dataset_names():
            return f"{address.missing()} Choose another in the sidebar."
        return f"{address.missing() or 'There is no dataset yet.'} A lead can import one."
    if page in WITHOUT_POSTS or len(session.current_labels(dataset).posts):
        return ""
    return "This dataset has no posts, as its imports are undone. Batches can redo them."
