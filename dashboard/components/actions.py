"""The decision buttons. Each is bound to its own item, so that a late click cannot stray."""

from typing import Any

import pandas as pd
import streamlit as st

from relook.core.choices import Action, Queue
from relook.core.standing import STATUS
from relook.core.store import decisions
from relook.core.store.datasets import Dataset
from relook.dashboard import session
from relook.dashboard.components.text import errors_as_toasts, plain


def on_post(dataset: Dataset, queue: Queue, post: pd.Series, labels: list[str]) -> None:
    form = _Form(dataset, queue, post.name)
    with st.form(form.key, border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            if post.label:
                form.button(f"Keep {plain(post.label)}", Action.KEEP, label=post.label)
            for label in labels:
                if label != post.label:
                    verb = "Relabel as" if post.label else "Label as"
                    form.button(f"{verb} {plain(label)}", Action.RELABEL, label=label)
        with st.container(horizontal=True):
            form.button("Mark as contested", Action.CONTEST)
            form.send_and_skip()
        form.note()


def on_implication(dataset: Dataset, implication: pd.Series, suggestion: str) -> None:
    form = _Form(dataset, Queue.IMPLICATIONS, implication.post_id, implication.name)
    with st.form(form.key, border=False, enter_to_submit=False):
        with st.container(horizontal=True):
            form.button("Keep", Action.KEEP)
            form.button("Drop", Action.DROP)
            form.send_and_skip()
        if suggestion:
            st.caption(
                "A similar post in its cluster has this implication. Use or edit it if it fits."
            )
        with st.container(horizontal=True):
            form.field("text", "A better implication", suggestion)
            form.button("Rewrite", Action.REWRITE)
        form.note()


def undo_button(dataset: Dataset) -> None:
    last = decisions.latest(dataset, session.reviewer())

    def undo() -> None:
        decisions.undo(dataset, session.reviewer())

    st.button("Undo", icon=":material/undo:", disabled=not last, on_click=undo)
    if last:
        st.caption(plain(f"Last: {STATUS.get(last.action, 'skipped')} {last.label}"))


class _Form:
    def __init__(
        self, dataset: Dataset, queue: Queue, post_id: int, implication_id: int | None = None
    ) -> None:
        self.dataset, self.queue = dataset, queue
        self.post_id, self.implication_id = post_id, implication_id
        self.key = f"{queue}-{post_id}-{implication_id}"

    def button(self, words: str, action: Action, label: str = "") -> None:
        key = f"{self.key}-{action}-{label}"
        st.form_submit_button(words, key=key, on_click=self._record, args=(action, label))

    def send_and_skip(self) -> None:
        self.button("Send for relabelling", Action.SEND)
        self.button("Skip", Action.SKIP)

    def note(self) -> None:
        self.field("note", "Note (optional)")

    def field(self, name: str, words: str, value: str = "") -> None:
        st.text_input(
            words, value, key=f"{self.key}-{name}", placeholder=words, label_visibility="collapsed"
        )

    def _record(self, action: Action, label: str) -> None:
        typed: dict[str, Any] = {
            name: st.session_state.get(f"{self.key}-{name}", "") for name in ("text", "note")
        }
        with errors_as_toasts():
            decisions.record(
                self.dataset,
                self.post_id,
                action,
                session.reviewer(),
                implication_id=self.implication_id,
                label=label,
                queue=self.queue,
                **typed,
            )
