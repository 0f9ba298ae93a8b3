"""Doing one thing with many posts. A bulk decision undoes as one."""

import pandas as pd
import streamlit as st

from relook.core.choices import Action
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, reviewing
from relook.dashboard import navigation, session
from relook.dashboard.components import deck, queues
from relook.dashboard.components.text import errors_as_toasts, plain


def buttons(current: CurrentLabels, posts: pd.DataFrame) -> None:
    """For some `scored` posts."""
    # A callback holds on to its arguments, so it gets no more than it needs.
    dataset, scores = current.dataset, posts.error_score
    st.button(
        "Review", help="One by one, most doubtful first.", on_click=_review, args=(dataset, scores)
    )
    choices = {
        "Send for relabelling": (Action.SEND, ""),
        "Mark as contested": (Action.CONTEST, ""),
        "Keep each label": (Action.KEEP, ""),
        **{f"Label as {label}": (Action.RELABEL, label) for label in current.labels},
    }
    with st.popover("Decide all"), st.form("bulk", border=False, width=300):
        st.radio("Decision", choices, format_func=plain, key="bulk-choice")
        st.text_input("Note", key="bulk-note")
        st.form_submit_button(
            f"Apply to {counted(len(posts), 'post')}",
            # Its own key, so that a late click cannot fall on another selection.
            key=f"bulk-{len(posts)}-{posts.index.to_numpy().sum()}",
            type="primary",
            on_click=_decide,
            args=(dataset, posts.index, choices),
        )


def undo_button(dataset: Dataset) -> None:
    user = session.user()
    if last := reviewing.last_decision(user, dataset):

        def undo() -> None:
            with errors_as_toasts():
                reviewing.undo(user, dataset, last.token)

        words = plain(f"Undo: {deck.last_in_words(last)}")
        st.button(
            words, f"undo-{last.token}", type="tertiary", icon=":material/undo:", on_click=undo
        )


def _review(dataset: Dataset, scores: pd.Series) -> None:
    order = scores.sort_values(ascending=False, kind="stable").index
    navigation.go("review", {f"selection-{dataset.id}": order, "open_queue": queues.SELECTION})


def _decide(dataset: Dataset, post_ids: pd.Index, choices: dict[str, tuple[Action, str]]) -> None:
    (action, label), note = choices[st.session_state["bulk-choice"]], st.session_state["bulk-note"]
    with errors_as_toasts():
        reviewing.decide(session.user(), dataset, post_ids, action, label=label, note=note)
        st.toast(f"Decided on {counted(len(post_ids), 'post')}.")
