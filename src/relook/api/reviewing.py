"""Queues and decisions."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, ask, by_name, by_question, find, user
from relook.core.errors import RelookError
from relook.core.services import browsing, reviewing

forecast = by_question(reviewing.forecast)
history = by_name(reviewing.history)


def queue(
    dataset: str,
    name: str,
    top: int | None = None,
    *,
    question: str | None = None,
    label: str | None = None,
    suggested_label: str | None = None,
) -> pd.DataFrame:
    """A queue's unsettled items in the order of review: the flags, or the `top`, flagged or not.

    `label` and `suggested_label` choose a direction of the errors queue.
    """
    if top is not None and top < 0:
        raise RelookError("`top` cannot be negative.")
    direction = (None if one is None else str(one) for one in (label, suggested_label))
    return reviewing.queue_table(user(), ask(dataset, question), name, top, *direction)


def open_flags(dataset: str, *, question: str | None = None) -> dict[str, int]:
    """How many flags of each queue nobody has settled."""
    reviews = reviewing.reviews(user(), ask(dataset, question).each_option(), must_exist=True)
    return {name: review.progress.waiting for name, review in reviews.items()}


def decide(
    dataset: str,
    id: str | Sequence[str],
    action: str,
    *,
    question: str | None = None,
    label: str | Sequence[str] = "",
    implication: str | None = None,
    text: str = "",
    note: str = "",
    reviewer: str | None = None,
    overrule: bool = False,
) -> None:
    """Record a decision on some posts or, given its wording, on a post's implication.

    With `overrule` it settles what others have decided, and does not conflict with it. Where the
    question takes several answers, `label` lists the options that apply.
    """
    who, stored = user(reviewer), ask(dataset, question)
    post_ids = browsing.post_ids(who, stored, list(map(str, as_list(id))))
    details: dict[str, Any] = {"text": text, "note": note, "overrule": overrule}
    if implication is not None:
        details["wording"] = implication
        details["implication_id"] = reviewing.implication_worded(who, stored, post_ids, implication)
        reviewing.decide(who, stored.first, post_ids, action, **details)
    elif stored.each_option() == [stored]:
        reviewing.decide(who, stored, post_ids, action, label=str(label), **details)
    else:
        options = None if label == "" else list(map(str, as_list(label)))
        reviewing.decide_options(who, stored, post_ids, action, options, **details)


def undo(dataset: str, reviewer: str | None = None) -> bool:
    """Take back the reviewer's latest decision. Returns whether there was one."""
    return reviewing.undo(user(reviewer), find(dataset))
