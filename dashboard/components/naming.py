"""Giving a cluster or a topic a name."""

from collections.abc import Callable

import streamlit as st

from relook.core.services import Dataset
from relook.core.services.users import User
from relook.dashboard import session
from relook.dashboard.components import actions
from relook.dashboard.components.masking import masked

Rename = Callable[[User, Dataset, int, str], None]


def button(what: str, rename: Rename, dataset: Dataset, number: int, name: str) -> None:
    if not session.is_lead():
        return
    key, shown = actions.key("Name", what, number, name), masked(name)

    def save(user: User) -> None:
        if (typed := st.session_state[f"typed-{key}"]) != shown:
            rename(user, dataset, number, typed)

    with st.popover("Name", key=f"ask-{key}"), st.form(f"form-{key}", border=False, width=300):
        st.text_input(f"The {what}'s name", shown, 100, f"typed-{key}")
        actions.button("Save the name", save, key=key, submits=True)
