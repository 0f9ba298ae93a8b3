"""Queues and decisions."""

from collections.abc import Sequence

import pandas as pd

from relook.api.arguments import as_list, by_name, find, user
from relook.core.errors import RelookError
from relook.core.services import browsing, reviewing

forecast = by_name(reviewing.forecast)
history = by_name(reviewing.history)


def queue(
    dataset: str,
    name: str,
    top: int | None = None,
    *,
    label: str | None = None,
    suggested_label: str | None = None,
) -> pd.DataFrame:
    """A queue's unsettled items in the order of review: the flags, or the `top`, flagged or not.

    `label` and `suggested_label` choose a direction of the errors queue.
    """
    if top is not None and top < 0:
        raise RelookError("`top` cannot be negative.")
    review = reviewing.review(user(), find(dataset), name)
    direction = (None if one is None else str(one) for one in (label, suggested_label))
    return review.table(review.open_items(top is not None, *direction).iloc[:top])


def open_flags(dataset: str) -> dict[str, int]:
    """How many flags of each queue nobody has settled."""
    reviews = reviewing.reviews(user(), find(dataset), must_exist=True)
    return {name: review.progress.waiting for name, review in reviews.items()}


def decide(
    dataset: str,
    id: str | Sequence[str],
    action: str,
    *,
    label: str = "",
    implication: str | None = None,
    text: str = "",
    note: str = "",
    reviewer: str | None = None,
    overrule: bool = False,
) -> None:
    """Record a decision on some posts or, given its wording, on a post's implication.

    With `overrule` it settles what others have decided, and does not conflict with it.
    """
    who, stored = user(reviewer), find(dataset)
    post_ids = browsing.post_ids(who, stored, list(map(str, as_list(id))))
    details: dict[str, object] = {"label": str(label), "text": text, "note": note}
    if implication is not None:
        details["wording"] = implication
        details["implication_id"] = reviewing.implication_worded(who, stored, post_ids, implication)
    reviewing.decide(who, stored, post_ids, action, overrule, **details)


def undo(dataset: str, reviewer: str | None = None) -> bool:
    """Take back the reviewer's latest decision. Returns whether there was one."""
    return reviewing.undo(user(reviewer), find(dataset))
