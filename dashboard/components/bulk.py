"""Doing one thing with many posts. A bulk decision undoes as one."""

import hashlib
from collections.abc import Callable

import pandas as pd
import streamlit as st

from relook.core.choices import Action
from relook.core.errors import RelookError, counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.services import Dataset, datasets, reviewing
from relook.core.services.users import User
from relook.dashboard import address, changes, session
from relook.dashboard.components import actions, choices, deck, masking, queues, round_form
from relook.dashboard.components.text import plain


def buttons(
    current: CurrentLabels,
    posts: pd.DataFrame,
    title: str = "Decide all",
    afterwards: Callable[[], object] = lambda: None,
) -> None:
    """For some `scored` posts."""
    # A button holds on to its arguments, so it gets no more than it needs.
    dataset, scores = current.dataset, posts.error_score
    which = hashlib.sha256(posts.index.to_numpy().tobytes()).hexdigest()
    help = "One by one, most doubtful first."
    actions.button("Review", _review, dataset, scores, about=which, help=help)
    if session.is_lead():
        help = "Plan a round on these posts."
        actions.button("Ask annotators", _ask, dataset, scores.index, about=which, help=help)
    titles = masking.options(
        {
            (Action.SEND, ""): "Send for relabelling",
            (Action.CONTEST, ""): "Mark as contested",
            (Action.KEEP, ""): "Keep each label",
            **{(Action.RELABEL, label): f"Label as “{label}”" for label in current.labels},
        }
    )
    # With the button's key, so that it closes after a decision, and when the posts are others.
    key = actions.key(title, which)

    def decide(user: User, shown: pd.Series) -> None:
        (action, label), note = st.session_state[f"what-{key}"], st.session_state[f"note-{key}"]
        post_ids, now = shown.index, datasets.labels(user, dataset).posts.shown_label
        if action == Action.KEEP and not now.reindex(post_ids).equals(shown):
            raise RelookError("A label here has changed meanwhile. Look again before you keep it.")
        reviewing.decide(user, dataset, post_ids, action, label=label, note=note)
        afterwards()
        st.toast(f"Decided on {counted(len(post_ids), 'post')}.")

    with st.popover(title, key=f"ask-{key}"), st.form(f"form-{key}", border=False, width=300):
        st.radio("Decision", titles, format_func=lambda one: plain(titles[one]), key=f"what-{key}")
        st.text_input("Note", key=f"note-{key}")
        apply = f"Apply to {counted(len(posts), 'post')}"
        actions.button(apply, decide, posts.shown_label, key=key, submits=True, type="primary")


def undo_button(dataset: Dataset) -> None:
    # Watched, so that a list shows what its reader has decided in another tab.
    if last := changes.watch(lambda: reviewing.last_decision(session.user(), dataset)):
        words = plain(f"Undo: {deck.last_in_words(last)}")
        look = {"type": "tertiary", "icon": ":material/undo:"}
        actions.button(words, reviewing.undo, dataset, last.token, about=last.token, **look)


def _review(user: User, dataset: Dataset, scores: pd.Series) -> None:
    token = _select(user, dataset, scores.sort_values(ascending=False, kind="stable").index)
    address.go("review", queue=queues.TITLES[queues.SELECTION], selection=token)


def _ask(user: User, dataset: Dataset, post_ids: pd.Index) -> None:
    token = _select(user, dataset, post_ids)
    address.go("rounds", round=round_form.NEW, ask=round_form.THESE, these=token)


def _select(user: User, dataset: Dataset, post_ids: pd.Index) -> str:
    if (choices.on_screen("search") or address.one("search")) != address.one("search"):
        raise RelookError("The search has only just run. See what it found, and try again.")
    return reviewing.select(user, dataset, post_ids)
