"""Queues and decisions."""

import getpass
from collections.abc import Sequence

import pandas as pd

from relook.api.arguments import as_list, find
from relook.core.choices import Queue, choose
from relook.core.errors import RelookError, listed
from relook.core.review import forecasts, queues
from relook.core.review.current_labels import current_labels
from relook.core.review.directions import within
from relook.core.review.forecasts import Forecast
from relook.core.review.log import log_table
from relook.core.store import datasets, decisions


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
    found, which = find(dataset), choose(Queue, name)
    run = queues.current_run(found)
    items = queues.open_items(found, run, which, past_flags=top is not None)
    if label is not None or suggested_label is not None:
        if which != Queue.ERRORS:
            raise RelookError("Only the errors queue has directions to choose by label.")
        if items.from_label.isna().any():
            raise RelookError(f"The last scan of {dataset!r} found no directions. Scan it again.")
        labels = current_labels(found).labels
        items = items[within(items, *(_known(one, labels) for one in (label, suggested_label)))]
    table = queues.queue_table(found, run, which, items.iloc[:top])
    own = {"implications": ["implication", "suggestion"], "duplicates": ["duplicate_id"]}
    columns = ["rank", "id", "text", *own.get(name, []), "label", "votes", "score", "flagged"]
    columns += ["reason", "words"]
    if which == Queue.ERRORS:
        table["suggested_label"] = table.to_label.astype("str").fillna("")
        columns.append("suggested_label")
    table = table.rename(columns={"key": "id"})[columns]
    return table.astype({"flagged": int}).reset_index(drop=True)


def open_flags(dataset: str) -> dict[str, int]:
    """How many flags of each queue nobody has settled."""
    found = find(dataset)
    run = queues.current_run(found)
    return {str(name): queues.progress(found, run, name).waiting for name in Queue}


def forecast(dataset: str, reviews: int = 100) -> Forecast:
    """About how many labels are wrong, and how many of them the next `reviews` will find."""
    found = find(dataset)
    run = queues.current_run(found)
    return forecasts.forecast(run, queues.errors(found, run), reviews)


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
    """Record a decision on some posts or, given its current text, on a post's implication.

    With `overrule` it settles what others have decided, and does not conflict with it.
    """
    found = find(dataset)
    post_ids, implication_id = datasets.post_ids(found, list(map(str, as_list(id)))), None
    if implication is not None:
        if len(post_ids) != 1:
            raise RelookError("A decision on an implication is about one post.")
        implication_id = decisions.implication_worded(found, post_ids[0], implication)
    decisions.record(
        found,
        post_ids,
        action,
        reviewer or getpass.getuser(),
        implication_id=implication_id,
        wording=implication or "",
        label=str(label),
        text=text,
        note=note,
        seen=datasets.revision(found)[1] if overrule else 0,
    )


def undo(dataset: str, reviewer: str | None = None) -> bool:
    """Take back the reviewer's latest decision. Returns whether there was one."""
    return decisions.undo(find(dataset), reviewer or getpass.getuser())


def history(dataset: str, id: str | None = None) -> pd.DataFrame:
    """The decisions on one post or on all, oldest first, with those undone or in conflict."""
    found = find(dataset)
    return log_table(found, None if id is None else datasets.post_ids(found, [str(id)]))


def _known(label: object, labels: list[str]) -> str | None:
    if label is not None and str(label) not in labels:
        raise RelookError(f"{str(label)!r} is not a label here. Use {listed(labels)}.")
    return None if label is None else str(label)
