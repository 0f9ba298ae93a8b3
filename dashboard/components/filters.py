"""The search box and filters, which the table and the map share. Each active one is a chip."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from relook.core.browsing.filters import STATUSES, Filters
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Run, browsing
from relook.dashboard import address, session
from relook.dashboard.components import cards, choices, cluster, masking, topic
from relook.dashboard.components.map_colours import number
from relook.dashboard.components.text import plain

SEARCH_HELP = 'Search words, "a phrase" or an id'
OWN = "column."  # before the name of one of the user's columns
Chips = list[tuple[str, Callable[[], None]]]  # the words on each, and what takes it away


def ask(current: CurrentLabels, run: Run | None, controls: Callable[[], object] = str) -> Filters:
    """Draw the row of fields, which ends with the page's own `controls`, and the chips below it."""
    chips: Chips = []
    with st.container(horizontal=True, vertical_alignment="center"):
        look = {"type": "search", "placeholder": SEARCH_HELP, "label_visibility": "collapsed"}
        words = choices.text("Search", "search", live="400ms", **look).strip()
        with st.popover("Filter", icon=":material/filter_list:", key="filter"):
            left, right = st.container(width=560).columns(2)
        controls()
    if words:
        chips.append((f"Search: {words}", lambda: address.put("search")))
    if like := address.one("like"):
        chips.append((f"Like post {like}", lambda: address.put("like")))
    with left:
        labels = _several("Label", current.posts.shown_label, chips)
        statuses = _several("Status", pd.Series(STATUSES, dtype="category"), chips)
        splits = _several("Split", current.posts.split, chips)
    with right:
        topics = _groups("Topic", topic.titles(current.dataset, run), chips)
        clusters = _groups("Cluster", cluster.titles(current.dataset, run), chips)
        annotators = _several("Annotator", current.index("voters").annotator, chips)
        metadata = _own_columns(current.index("metadata"), chips)
    _show(chips, current, words)
    like_id = browsing.post_ids(session.user(), current.dataset, [like])[0] if like else None
    return Filters(words, like_id, labels, clusters, splits, annotators, statuses, metadata, topics)


def prepare_search(current: CurrentLabels) -> None:
    """For a page that has drawn everything else, so that its first search need not wait."""
    current.index("texts")


def clear() -> None:
    own = [OWN + name for name in address.get("columns")]
    for name in (
        "search",
        "like",
        "label",
        "status",
        "split",
        "topic",
        "cluster",
        "annotator",
        *own,
    ):
        address.put(name)
    address.put("columns")


def find_like(key: str) -> None:
    clear()
    address.put("like", key)


def chip(title: str, key: str, remove: Callable[[], None]) -> None:
    st.button(plain(title), key, on_click=remove, icon=":material/close:", icon_position="right")


def _show(chips: Chips, current: CurrentLabels, words: str) -> None:
    slot = st.empty()  # always there, so that what follows is not drawn anew
    if not chips:
        return
    with slot.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chips"):
        for place, (title, remove) in enumerate(chips):
            chip(title, f"chip-{place}-{hash(title)}", remove)
        st.button("Clear", type="tertiary", on_click=clear)
        if words and browsing.known_keys(session.user(), current.dataset, [words]):
            link = cards.link_tag(address.link("post", id=words), cards.facts(f"Open post {words}"))
            st.html(link, width="content")


def _several(title: str, values: pd.Series | dict[str, str], chips: Chips, name: str = "") -> list:
    name = name or title.lower()
    titles = values if isinstance(values, dict) else {v: v for v in values.cat.categories if v}
    chosen = choices.several(plain(title), name, titles)
    for value in chosen:
        rest = [other for other in chosen if other != value]
        chips.append((f"{title}: {titles.get(value, value)}", partial(address.put, name, *rest)))
    return chosen


def _groups(title: str, titles: dict[int, str], chips: Chips) -> list[int]:
    gone = dict.fromkeys(address.get(title.lower()), "one of an earlier scan")
    named = gone | {str(number): words for number, words in titles.items()}
    return [int(code) if code.isdecimal() else -1 for code in _several(title, named, chips)]


def _own_columns(columns: pd.DataFrame, chips: Chips) -> dict[str, list]:
    names = [n for n in choices.several("Your own columns", "columns", columns) if n in columns]
    hide, wanted = bool(names) and masking.hides_text(address.field_key("filters")), {}
    for name in columns:
        if name not in names and address.get(OWN + name):
            address.put(OWN + name)
    for name in names:
        if columns[name].dtype == float:
            wanted[name] = _between(columns[name], chips)
        else:
            values = [*filter(None, columns[name].cat.categories), *address.get(OWN + name)]
            titles = {v: masking.HIDDEN if hide and masking.has_words(v) else v for v in values}
            wanted[name] = _several(name, titles, chips, OWN + name)
    return {name: values for name, values in wanted.items() if values}


def _between(column: pd.Series, chips: Chips) -> list[float]:
    kind = int if (column.dropna() % 1 == 0).all() else float
    name, ends = f"{OWN}{column.name}", (kind(column.min()), kind(column.max()))
    now = ends
    with suppress(ValueError):  # an address can hold anything
        low, high = sorted(kind(end) for end in address.get(name))
        now = min(max(low, ends[0]), ends[1]), max(min(high, ends[1]), ends[0])
    chosen = st.slider(plain(str(column.name)), *ends, now, key=address.field_key(name))
    address.keep(name, [] if chosen == ends else map(str, chosen))
    if chosen == ends:
        return []
    words = f"{column.name}: " + " to ".join(number(end, ends[1] - ends[0]) for end in chosen)
    chips.append((words, partial(address.put, name)))
    return list(chosen)
