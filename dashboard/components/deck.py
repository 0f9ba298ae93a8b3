"""The review deck. The browser holds a hand of items and moves on without waiting for the server.

It keeps each decision until the server has acknowledged it, and sends it again until then.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.choices import Action
from relook.core.errors import RelookError, StoreError, counted
from relook.core.review.all_questions import Joined
from relook.core.review.answers import Answer
from relook.core.review.evidence import Evidence, Row
from relook.core.review.queues import Review
from relook.core.services import Dataset, reviewing
from relook.dashboard import session
from relook.dashboard.components import buttons, guideline, item, rules, scripts
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import errors_on_the_page, explained, toast

TAKEN = "Other reviewers hold what is left here."
FIELDS = ("implication_id", "label", "text", "note", "queue", "seen")


@dataclass(frozen=True)
class Deck:
    items: pd.DataFrame  # all that wait
    progress: str = ""
    share_done: float | None = None
    when_empty: str = ""
    part: str = ""  # of the queue; another one replaces the item on screen
    review: Review | Joined | None = None  # that the items are from
    post_id: int | None = None  # on a post's own page, where an undo touches no other post


@st.fragment
def show(dataset: Dataset, queue: str, source: Callable[[], Deck]) -> None:
    """With a `queue`, each reviewer is dealt a hand of the items that no other holds."""
    with errors_on_the_page():
        user, chosen = session.user(), session.read_preferences()
        deck, current = source(), session.current_labels(dataset)
        showing = _message("deck").get("showing")
        hand = reviewing.deal(user, dataset, queue, deck.items, showing) if queue else deck.items
        last = reviewing.last_decision(user, dataset, deck.post_id)
        dealt = reviewing.evidence(user, dataset, hand, deck.review)
        answers = reviewing.all_answers(user, dataset, hand.post_id.unique(), queue)
        # A scan that nobody asked for leaves the card on screen as it is.
        scans = sorted({one.run.settings.get("follows", one.run.id) for one in dealt if one.run})
        general, by_topic = guideline.html(dataset), rules.by_topic(dataset)
        view = {
            "context": str((dataset.view, queue, user.name, chosen, deck.part)),
            "dataset": dataset.token,
            "evidence": str((current.revision.batches, scans, general, by_topic)),
            "queue": queue,
            "onlyPost": deck.post_id,
            "items": [
                _card(one, answers[one.post.Index], queue, by_topic.get(one.topic, "") + general)
                for one in dealt
            ],
            "progress": deck.progress,
            "shareDone": deck.share_done,
            "whenEmpty": TAKEN if queue and len(deck.items) else deck.when_empty,
            "last": last and {"batch": last.token, "done": last_in_words(last)},
            "blur": chosen.blur,
            "breakMinutes": chosen.break_minutes,
        }
        _connect("deck", view)


def outbox() -> None:
    """For pages with no deck: it sends what an earlier one could not."""
    _connect("outbox", None)


def last_in_words(last: Row) -> str:
    posts = f", {counted(last.posts, 'post')}" if last.posts > 1 else ""
    if last.entries > last.posts:
        return "several answers" + posts
    return masked(buttons.done(last.action, last.label)) + posts


def _connect(key: str, view: dict[str, Any] | None) -> None:
    data = {
        "view": view,
        "reviewer": session.reviewer(),
        "signedIn": session.signed_in(),
        "cookie": session.COOKIE,
        "datasets": list(reviewing.datasets_by_token(session.user())),
        **st.session_state.get(f"{key}-receipt", {"answers": None, "saved": []}),
    }
    scripts.mount("deck", key, data=data, on_message_change=lambda: _receive(key))


def _message(key: str) -> dict[str, Any]:
    return st.session_state.get(key, {}).get("message") or {}


def _receive(key: str) -> None:
    message, saved = _message(key), []
    try:
        by_token = reviewing.datasets_by_token(session.user())
        for entry in message.get("entries", []):
            # Somebody else's entry stays in the browser until they sign in again.
            if session.signed_in() in ("", entry["reviewer"]):
                if dataset := by_token.get(entry["dataset"]):
                    _store(dataset, entry)
                saved.append(entry["batch"])
    except StoreError as error:
        toast(f"{error} Your decisions wait in this browser until they can be stored.")
    st.session_state[f"{key}-receipt"] = {"answers": message.get("id"), "saved": saved}


def _store(dataset: Dataset, entry: dict[str, Any]) -> None:
    """A refusal is final, but a fault of the store leaves the entry with the browser."""
    user, action = replace(session.user(), name=entry["reviewer"]), entry["action"]
    try:
        if action == Action.UNDO:
            reviewing.undo(user, dataset, entry["undoes"], entry.get("onlyPost"))
        else:
            fields = {name: entry[name] for name in FIELDS} | {"token": entry["batch"]}
            fields["also"] = {
                _asked(dataset, one).question: (one["action"], one["label"])
                for one in entry.get("also", ())
            }
            reviewing.decide(user, _asked(dataset, entry), [entry["post_id"]], action, **fields)
    except StoreError:
        raise
    except RelookError as error:
        toast(explained(error))


def _asked(dataset: Dataset, entry: dict[str, Any]) -> Dataset:
    for one in dataset.each_part():
        if entry.get("question") in (None, one.question.key):
            return one
    raise RelookError("A question has been changed meanwhile, so a decision on it was not saved.")


def _card(evidence: Evidence, answers: list[Answer], queue: str, guidance: str) -> dict[str, Any]:
    post_id = evidence.post.Index
    implication_id = evidence.implication and evidence.implication.Index
    return {
        "key": f"{post_id}-{implication_id}",
        "question": evidence.dataset.question.key,
        "post_id": post_id,
        "implication_id": implication_id,
        "seen": max((entry.id for entry in evidence.history), default=0),
        "concerns": evidence.concerns,
        "html": item.html(evidence, answers, queue, guidance),
    }
