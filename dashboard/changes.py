"""Drawing a page again when something that it shows is changed from elsewhere."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from relook.core.errors import RelookError

SECONDS = 2
Watched = list[tuple[Callable[[], object], object]]


def begin() -> None:
    st.session_state.watched = []


def watch[State](read: Callable[[], State]) -> State:
    """Returns what `read` gives now, and reruns the page once that differs. It has to be quick."""
    st.session_state.setdefault("watched", []).append((read, now := read()))
    return now


def poll() -> None:
    """A page with a timed fragment also reruns when it reconnects, as it must after a restart."""
    st.session_state.just_drawn = True
    st.fragment(_check, run_every=SECONDS)(st.session_state.watched)


def _check(watched: Watched) -> None:
    if st.session_state.pop("just_drawn", False):
        return
    with suppress(RelookError):  # such as a database that is away for a moment
        if any(read() != drawn for read, drawn in watched):
            st.rerun()
