"""The guideline, which leads edit and reviewers read beside a post."""

from functools import partial

import streamlit as st

from relook.core.errors import RelookError
from relook.core.services import Dataset, guidelines
from relook.core.services.users import User
from relook.dashboard import changes, session
from relook.dashboard.components import actions, rules
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import in_html, toast

HELP = "What each label means, and how to treat hard cases. Reviewers and a judge both read it."


def html(dataset: Dataset) -> str:
    return as_html(guidelines.read(session.user(), dataset))


def editor(dataset: Dataset) -> None:
    """Another lead's edit never replaces what is in the field, which may not have been sent yet."""
    if not session.is_lead():
        return
    stored = changes.watch(partial(guidelines.read, session.user(), dataset))
    field = actions.key("guideline")  # a new one gives a fresh field
    if field not in st.session_state:
        st.session_state[f"{field}-began"] = stored, masked(stored)
    began, shown = st.session_state[f"{field}-began"]
    st.text_area("Guideline", shown, 200, guidelines.LONGEST, field, HELP)
    if is_stale := stored != began:
        st.warning("Somebody else has changed the guideline since you opened it. It now reads:")
        st.html(as_html(stored) or "<i>Nothing.</i>")
    with st.container(horizontal=True):
        title = "Replace theirs with mine" if is_stale else "Save the guideline"
        actions.button(title, _save, dataset, field, shown, began, stored, about=(field, stored))
        if is_stale:
            actions.button("Take theirs", _start_afresh, field, about=field)
    st.caption("Rules for single topics are part of it too. Add them on the Topics page.")
    rules.listing(dataset)


def _save(user: User, dataset: Dataset, field: str, shown: str, began: str, seen: str) -> None:
    typed = st.session_state[field]
    if typed != shown and shown != began and "•" in typed:
        raise RelookError(
            "Your masks hide words of the guideline, and would be saved in their place. "
            "Type those words again, or take the masks off and reload the page."
        )
    guidelines.change(user, dataset, began if typed == shown else typed, seen)
    toast("The guideline is saved.")
    _start_afresh(user, field)


def _start_afresh(user: User, field: str) -> None:
    actions.once(field, lambda user: None)


def as_html(text: str) -> str:
    return f'<div class="guideline" dir="auto">{in_html(text)}</div>' if text else ""
