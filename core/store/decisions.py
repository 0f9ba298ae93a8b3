"""The append-only log of what reviewers decided."""

import time

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action
from relook.core.errors import RelookError, listed
from relook.core.importing.labels import label_key
from relook.core.standing import Standing
from relook.core.store import datasets
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch

POST_ACTIONS = (Action.KEEP, Action.RELABEL, Action.CONTEST, Action.SEND, Action.SKIP)
IMPLICATION_ACTIONS = (Action.KEEP, Action.REWRITE, Action.DROP, Action.SEND, Action.SKIP)


def record(
    dataset: Dataset,
    post_id: int,
    action: str,
    reviewer: str,
    *,
    implication_id: int | None = None,
    label: str = "",
    text: str = "",
    note: str = "",
    queue: str = "",
) -> None:
    """Log a decision on a post or, given `implication_id`, on one of its implications."""
    subject = "a post" if implication_id is None else "an implication"
    allowed = POST_ACTIONS if implication_id is None else IMPLICATION_ACTIONS
    if action not in allowed:
        raise RelookError(f"{str(action)!r} is no action on {subject}. Use {listed(allowed)}.")
    if action == Action.REWRITE and not text.strip():
        raise RelookError("A rewritten implication needs some text. To remove it, drop it.")
    with dataset.workspace.writing() as connection:
        post = datasets.read(connection, dataset.id, [post_id])
        sets_label = implication_id is None and action in (Action.KEEP, Action.RELABEL)
        label = _chosen_label(post, action, label) if sets_label else ""
        if sets_label:
            action = Action.KEEP if label == post.posts.label.iloc[0] else Action.RELABEL
        entry = sa.insert(t.decisions).values(
            dataset_id=dataset.id,
            post_id=int(post_id),
            implication_id=None if implication_id is None else int(implication_id),
            action=str(action),
            label=label,
            text=text.strip() if action == Action.REWRITE else "",
            note=note.strip(),
            reviewer=reviewer,
            queue=str(queue),
            last_vote_id=int(max(post.votes.id, default=0)),
            created_at=time.time(),
        )
        connection.execute(entry)


def undo(dataset: Dataset, reviewer: str) -> bool:
    """Take back the reviewer's latest decision that still stands, if there is one."""
    with dataset.workspace.writing() as connection:
        last = connection.execute(_latest_by(dataset, reviewer)).first()
        if last:
            kept = ("dataset_id", "post_id", "implication_id", "reviewer", "queue", "last_vote_id")
            entry = {name: getattr(last, name) for name in kept}
            entry |= {"action": str(Action.UNDO), "undoes": last.id, "created_at": time.time()}
            connection.execute(sa.insert(t.decisions), entry)
        return last is not None


def latest(dataset: Dataset, reviewer: str) -> sa.Row | None:
    with dataset.workspace.reading() as connection:
        return connection.execute(_latest_by(dataset, reviewer)).first()


def not_undone(dataset: Dataset) -> pd.DataFrame:
    with dataset.workspace.reading() as connection:
        return fetch(connection, datasets.standing_decisions(dataset.id))


def _latest_by(dataset: Dataset, reviewer: str) -> sa.Select:
    theirs = datasets.standing_decisions(dataset.id).where(t.decisions.c.reviewer == reviewer)
    return theirs.order_by(None).order_by(t.decisions.c.id.desc()).limit(1)


def _chosen_label(post: Standing, action: str, label: str) -> str:
    # A keep records the label that the reviewer saw, which later votes may move away from.
    if action == Action.KEEP and not label:
        label = post.posts.label.iloc[0]
    label = {label_key(name): name for name in post.labels}.get(label_key(label), label)
    if label not in post.labels:
        problem = f"{label!r} is not a label here" if label else "There is no label to record"
        raise RelookError(f"{problem}. Relabel the post as one of {listed(post.labels)}.")
    return label
