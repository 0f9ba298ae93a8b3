"""The review deck. The browser holds a hand of items and moves on without waiting for the server.

It keeps each decision until the server has acknowledged it, and sends it again until then.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import sqlalchemy as sa
import streamlit as st

from relook.core.choices import Action
from relook.core.errors import RelookError, StoreError, counted
from relook.core.review.evidence import Evidence, gather
from relook.core.store import datasets, decisions
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.core.store.workspace import open_workspace
from relook.dashboard import session
from relook.dashboard.components import item, scripts
from relook.dashboard.components.text import errors_on_the_page, toast

FIELDS = ("implication_id", "label", "text", "note", "queue", "seen")


@dataclass(frozen=True)
class Hand:
    items: pd.DataFrame
    progress: str = ""
    share_done: float | None = None
    when_empty: str = ""
    part: str = ""  # of the queue; another one replaces the item on screen


@st.fragment
def show(dataset: Dataset, run: Run | None, queue: str, deal: Callable[[int | None], Hand]) -> None:
    """`deal` is told which post is on the screen."""
    with errors_on_the_page():
        reviewer, chosen = session.reviewer(), session.preferences()
        hand, labels = deal(_message("deck").get("showing")), session.current_labels(dataset).labels
        last = decisions.latest(dataset, reviewer)
        view = {
            "context": str((dataset.token, queue, reviewer, chosen, hand.part)),
            "dataset": dataset.token,
            "queue": queue,
            "items": [
                _card(one, labels, run, queue) for one in gather(dataset, run, queue, hand.items)
            ],
            "progress": hand.progress,
            "shareDone": hand.share_done,
            "whenEmpty": hand.when_empty,
            "last": last and {"batch": last.token, "done": last_in_words(last)},
            "blur": chosen.blur,
            "breakMinutes": chosen.break_minutes,
        }
        _connect("deck", view)


def outbox() -> None:
    """For pages with no deck: it sends what an earlier one could not."""
    _connect("outbox", None)


def last_in_words(last: sa.Row) -> str:
    posts = f", {counted(last.posts, 'post')}" if last.posts > 1 else ""
    return item.done(last.action, last.label) + posts


def _connect(key: str, view: dict[str, Any] | None) -> None:
    data = {
        "view": view,
        "reviewer": session.reviewer(),
        "signedIn": session.signed_in(),
        "cookie": session.COOKIE,
        "datasets": [dataset.token for dataset in datasets.all_datasets(open_workspace())],
        **st.session_state.get(f"{key}-receipt", {"answers": None, "saved": []}),
    }
    scripts.mount("deck", key, data=data, on_message_change=lambda: _receive(key))


def _message(key: str) -> dict[str, Any]:
    return st.session_state.get(key, {}).get("message") or {}


def _receive(key: str) -> None:
    message, saved = _message(key), []
    try:
        by_token = {dataset.token: dataset for dataset in datasets.all_datasets(open_workspace())}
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
    reviewer, action = entry["reviewer"], entry["action"]
    try:
        if action == Action.UNDO:
            decisions.undo(dataset, reviewer, entry["undoes"])
        else:
            fields = {name: entry[name] for name in FIELDS} | {"token": entry["batch"]}
            decisions.record(dataset, [entry["post_id"]], action, reviewer, **fields)
    except StoreError:
        raise
    except RelookError as error:
        toast(str(error))


def _card(evidence: Evidence, labels: list[str], run: Run | None, queue: str) -> dict[str, Any]:
    post_id, implication_id = (
        evidence.post.Index,
        evidence.implication and evidence.implication.Index,
    )
    return {
        "key": f"{post_id}-{implication_id}",
        "post_id": post_id,
        "implication_id": implication_id,
        "seen": max((entry.id for entry in evidence.history), default=0),
        "html": item.html(evidence, labels, run, queue),
    }
