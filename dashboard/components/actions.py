"""Buttons that change something. Each acts once, on what it was drawn for.

A button's key stands for its dataset, what it is `about`, and how often it has acted. So a click
that arrives late or twice finds either the same subject or no button at all. page.js drops the
second half of a double click, which could fall on a button that has only just appeared.
"""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import streamlit as st

from relook.dashboard import address, session
from relook.dashboard.components.text import errors_as_toasts, errors_on_the_page

Action = Callable[..., object]  # takes the user first


@dataclass
class Done:
    keys: set[str] = field(default_factory=set)
    # Streamlit starts a tab's next run without waiting for the last.
    lock: threading.RLock = field(default_factory=threading.RLock)


def button(title: str, action: Action, *arguments: Any, about: object = (), **look: Any) -> None:
    """With `submits=True` it is its form's button. What was typed is for the action to read."""
    draw = st.form_submit_button if look.pop("submits", False) else st.button
    own = look.pop("key", None) or key(title, about)
    draw(title, key=own, on_click=errors_as_toasts()(once), args=(own, action, *arguments), **look)


def confirmed(
    title: str,
    question: str,
    explain: Callable[[], object],
    verb: str,
    action: Action,
    *arguments: Any,
    **look: Any,
) -> None:
    """A button that first asks `question` in a dialog, which `verb` answers. Both are Markdown."""
    own = key(question)

    def ask() -> None:
        with errors_on_the_page():
            explain()
            with st.container(horizontal=True):
                agreed, cancelled = st.button(verb, type="primary"), st.button("Cancel")
            if agreed:
                once(own, action, *arguments)
            if agreed or cancelled:
                st.rerun()

    if st.button(title, own, **look):
        st.dialog(question)(ask)()


def key(*subject: object, whatever_dataset: bool = False) -> str:
    """For a button, or for what has to start afresh once the button has acted."""
    dataset, done = None if whatever_dataset else address.dataset_if_any(), _done()
    name = hashlib.sha256(
        repr((dataset and (dataset.token, dataset.question), subject)).encode()
    ).hexdigest()[:20]
    return next(own for turn in count() if (own := f"action-{name}-{turn}") not in done.keys)


def once(key: str, action: Action, *arguments: Any) -> None:
    """An action that raises an error can be tried again."""
    user, done = session.user(), _done()
    with done.lock:
        if key not in done.keys:
            done.keys.add(key)  # first, as the next click may cut this run short
            try:
                action(user, *arguments)
            except Exception:
                done.keys.remove(key)
                raise


def wait() -> None:
    """Until the tab's last action has ended, so that the page shows its result."""
    with _done().lock:
        pass


def _done() -> Done:
    return st.session_state.setdefault("actions", Done())
