"""The review deck. The browser holds a hand of items and moves on without waiting for the server.

It keeps each decision until the server has acknowledged it, and sends it again until then.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.choices import Action
from relook.core.errors import RelookError, counted
from relook.core.review.all_questions import Joined
from relook.core.review.answers import Answer
from relook.core.review.evidence import Evidence, Row
from relook.core.review.queues import Review
from relook.core.services import Dataset, reviewing
from relook.core.services.users import User
from relook.dashboard import session
from relook.dashboard.components import buttons, guideline, item, rules
from relook.dashboard.components.masking import masked
from relook.dashboard.components.outbox import Entry, Outbox, message
from relook.dashboard.components.text import errors_on_the_page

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
        showing = message("deck").get("showing")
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
        OUTBOX.connect("deck", view)


def last_in_words(last: Row) -> str:
    posts = f", {counted(last.posts, 'post')}" if last.posts > 1 else ""
    if last.entries > last.posts:
        return "several answers" + posts
    return masked(buttons.done(last.action, last.label)) + posts


def _store(user: User, dataset: Dataset, entry: Entry) -> None:
    if (action := entry["action"]) == Action.UNDO:
        reviewing.undo(user, dataset, entry["undoes"], entry.get("onlyPost"))
    else:
        fields = {name: entry[name] for name in FIELDS} | {"token": entry["batch"]}
        others = {
            _asked(dataset, one).question: (one["action"], one["label"])
            for one in entry.get("also", ())
        }
        fields["also"] = reviewing.still_meant(
            user, dataset, entry["post_id"], entry["seen"], others
        )
        reviewing.decide(user, _asked(dataset, entry), [entry["post_id"]], action, **fields)


OUTBOX = Outbox(reviewing.datasets_by_token, _store)


def outbox() -> None:
    """For pages with no deck."""
    OUTBOX.connect("outbox")


def _asked(dataset: Dataset, entry: Entry) -> Dataset:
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
