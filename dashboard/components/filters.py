"""The search box and filters, which the table and the map share."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.browsing.filters import STATUSES, Filters
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, Run, browsing
from relook.dashboard import session
from relook.dashboard.components.text import plain

SEARCH_HELP = 'Search: words, or "a phrase"'


def ask(current: CurrentLabels, run: Run | None, cluster_titles: dict[int, str]) -> Filters:
    dataset = current.dataset
    prefix, state = _prefix(dataset), st.session_state

    def several(
        title: str, options: Iterable[Any], name: str, words: Callable[[Any], str] = str
    ) -> list[Any]:
        choices = [option for option in options if option != ""]
        if not choices:
            return []
        return st.multiselect(
            title, choices, format_func=words, key=prefix + name, persist_state="session"
        )

    if key := st.query_params.pop("like", None):
        find_like(dataset, browsing.post_ids(session.user(), dataset, [key])[0])
    words = st.text_input(
        "Search",
        type="search",
        placeholder=SEARCH_HELP,
        label_visibility="collapsed",
        key=f"{prefix}words",
        persist_state="session",
    )
    with st.popover("Filter", icon=":material/filter_list:"):
        left, right = st.container(width=560).columns(2)
        with left:
            labels = several("Label", current.posts.shown_label.cat.categories, "labels")
            statuses = several("Status", STATUSES, "statuses")
            splits = several("Split", current.posts.split.cat.categories, "splits")
        with right:
            # Each run numbers its clusters anew.
            name = f"clusters-{run and run.id}"
            clusters = several("Cluster", cluster_titles, name, cluster_titles.__getitem__)
            annotators = several(
                "Annotator", current.index("voters").annotator.cat.categories, "who"
            )
            columns, metadata = current.index("metadata"), {}
            for name in several("Your own columns", columns, "columns"):
                metadata[name] = _values(columns[name], f"column-{name}", prefix, several)
    filters = Filters(
        *(words or "", state.get(f"{prefix}like"), labels, clusters, splits, annotators, statuses),
        {name: values for name, values in metadata.items() if values},
    )
    if filters:
        st.button("Clear", icon=":material/close:", type="tertiary", on_click=clear, args=[dataset])
    return filters


def prepare_search(current: CurrentLabels) -> None:
    """For a page that has drawn everything else, so that its first search need not wait."""
    current.index("texts")


def clear(dataset: Dataset, **instead: Any) -> None:
    prefix, state = _prefix(dataset), st.session_state
    for key in [key for key in state if str(key).startswith(prefix)]:
        if isinstance(state[key], str | list):
            state[key] = state[key][:0]
        else:
            del state[key]
    state.update({prefix + name: value for name, value in instead.items()})


def find_like(dataset: Dataset, post_id: int) -> None:
    clear(dataset, like=int(post_id))


def _prefix(dataset: Dataset) -> str:
    return f"filter-{dataset.id}-"


def _values(column: pd.Series, name: str, prefix: str, several: Callable[..., list]) -> list[Any]:
    title = plain(str(column.name))
    if column.dtype != float:
        return several(title, column.cat.categories, name)
    ends = float(column.min()), float(column.max())
    chosen = st.slider(title, *ends, ends, key=prefix + name, persist_state="session")
    return [] if chosen == ends else list(chosen)
