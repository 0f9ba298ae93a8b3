"""The append-only log of what reviewers decided."""

import time
import uuid
from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action
from relook.core.dataset.labels import label_key
from relook.core.dataset.snapshot import labels_now
from relook.core.errors import RelookError, listed
from relook.core.store import datasets
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch, insert

POST_ACTIONS = (
    Action.KEEP,
    Action.RELABEL,
    Action.CONTEST,
    Action.SEND,
    Action.ACCEPT,
    Action.SKIP,
)
IMPLICATION_ACTIONS = (Action.KEEP, Action.REWRITE, Action.DROP, Action.SEND, Action.SKIP)
MOST_AT_ONCE = 20_000
d = t.decisions.c


def record(
    dataset: Dataset,
    post_ids: Collection[int],
    action: str,
    reviewer: str,
    *,
    implication_id: int | None = None,
    label: str = "",
    text: str = "",
    note: str = "",
    queue: str = "",
    batch: str = "",
    seen: int = 0,
) -> None:
    """Log one decision on some posts or, given `implication_id`, on one post's implication.

    A `batch` that is in the log already is not logged again.
    """
    _check(post_ids, action, implication_id, text)
    ours = datasets.posts_rows(t.posts, dataset.id, post_ids)
    last_vote = sa.select(sa.func.max(t.votes.c.id)).where(t.votes.c.post_id == t.posts.c.id)
    ours = ours.with_only_columns(t.posts.c.id, sa.func.coalesce(last_vote.scalar_subquery(), 0))
    if implication_id is not None:
        ours = ours.join(t.implications).where(t.implications.c.id == int(implication_id))
    with dataset.workspace.reading() as connection:
        last_votes = {row[0]: row[1] for row in connection.execute(ours.order_by(t.posts.c.id))}
        if len(last_votes) < len(set(post_ids)):
            raise RelookError(f"That is not in {dataset.name!r}, so nothing was decided.")
        outcomes = [(str(action), "")] * len(last_votes)
        if implication_id is None and action in (Action.KEEP, Action.RELABEL):
            outcomes = _labelling(connection, dataset, list(last_votes), action, label)
    shared = {
        "dataset_id": dataset.id,
        "implication_id": implication_id and int(implication_id),
        "text": _storable(text) if action == Action.REWRITE else "",
        "note": _storable(note),
        "reviewer": reviewer,
        "queue": str(queue),
        "batch": batch or uuid.uuid4().hex,
        "seen": int(seen),
        "created_at": time.time(),
    }
    entries = [
        shared | {"post_id": post, "last_vote_id": vote, "action": done, "label": chosen}
        for (post, vote), (done, chosen) in zip(last_votes.items(), outcomes, strict=True)
    ]
    with dataset.workspace.writing() as connection:
        repeated = batch and connection.scalar(sa.select(sa.exists().where(d.batch == batch)))
        if entries and not repeated:
            connection.execute(t.decisions.insert(), entries)


def undo(dataset: Dataset, reviewer: str, batch: str = "") -> bool:
    """Take back this batch of the reviewer's, or else their latest. Returns whether it stood."""
    with dataset.workspace.writing() as connection:
        entries = fetch(connection, _batch(dataset, reviewer, batch))
        undoing = {"action": str(Action.UNDO), "batch": uuid.uuid4().hex, "created_at": time.time()}
        entries = entries.assign(undoes=entries.id, **undoing).drop(columns="id")
        return insert(connection, t.decisions, entries) > 0


def latest(dataset: Dataset, reviewer: str) -> sa.Row | None:
    """What `undo` would take back: its batch, action, label and number of posts."""
    entries = _batch(dataset, reviewer).subquery().c
    query = sa.select(
        entries.batch,
        sa.func.max(entries.action).label("action"),
        sa.case((sa.func.count(entries.label.distinct()) == 1, sa.func.max(entries.label))).label(
            "label"
        ),
        sa.func.count().label("posts"),
    )
    with dataset.workspace.reading() as connection:
        return connection.execute(query.group_by(entries.batch)).first()


def skips(dataset: Dataset, reviewer: str, queue: str) -> pd.DataFrame:
    query = datasets.decisions_in_force(dataset.id)
    query = query.where(d.action == Action.SKIP, d.reviewer == reviewer, d.queue == queue)
    with dataset.workspace.reading() as connection:
        return fetch(connection, query.with_only_columns(d.id, d.post_id, d.implication_id))


def history(dataset: Dataset, post_ids: Collection[int] | None = None) -> pd.DataFrame:
    """Decisions, oldest first, with `undone_at`. Skips are their reviewer's own business."""
    undoing = t.decisions.alias()
    query = sa.select(t.decisions, undoing.c.created_at.label("undone_at"))
    query = query.outerjoin(undoing, undoing.c.undoes == d.id).order_by(d.id)
    which = d.dataset_id == dataset.id if post_ids is None else among(d.post_id, post_ids)
    with dataset.workspace.reading() as connection:
        return fetch(connection, query.where(which, d.action.not_in([Action.SKIP, Action.UNDO])))


def posts_touched(dataset: Dataset, after: int, up_to: int) -> list[int]:
    """By the entries of the log between these two."""
    query = sa.select(d.post_id).where(d.dataset_id == dataset.id, d.id.between(after + 1, up_to))
    with dataset.workspace.reading() as connection:
        return list(connection.scalars(query.distinct()))


def _batch(dataset: Dataset, reviewer: str, batch: str = "") -> sa.Select:
    theirs = datasets.decisions_in_force(dataset.id).where(d.reviewer == reviewer)
    last = theirs.with_only_columns(d.batch).order_by(None).order_by(d.id.desc()).limit(1)
    return theirs.where(d.batch == (batch or last.correlate(None).scalar_subquery()))


def _check(post_ids: Collection[int], action: str, implication_id: int | None, text: str) -> None:
    subject = "a post" if implication_id is None else "an implication"
    allowed = POST_ACTIONS if implication_id is None else IMPLICATION_ACTIONS
    if action not in allowed:
        raise RelookError(f"{str(action)!r} is no action on {subject}. Use {listed(allowed)}.")
    if action == Action.REWRITE and not text.strip():
        raise RelookError("A rewritten implication needs some text. To remove it, drop it.")
    if len(post_ids) > MOST_AT_ONCE:
        raise RelookError(f"One decision covers at most {MOST_AT_ONCE:,} posts. Choose fewer.")


def _labelling(
    connection: sa.Connection, dataset: Dataset, post_ids: list[int], action: str, label: str
) -> list[tuple[str, str]]:
    """An action and a label for each post. A keep records the label that the reviewer saw."""
    labels = datasets.labels(connection, dataset.id)
    votes = datasets.posts_rows(t.votes, dataset.id, post_ids).order_by(t.votes.c.id)
    earlier = datasets.decisions_in_force(dataset.id, post_ids)
    rows = fetch(connection, votes), fetch(connection, earlier)
    current = labels_now(labels, pd.Index(post_ids, dtype="int64"), *rows).tolist()
    label = {label_key(name): name for name in labels}.get(label_key(label), label)
    chosen = current if action == Action.KEEP and not label else [label] * len(current)
    if set(chosen) - set(labels):
        problem = f"{label!r} is not a label here" if label else "There is no label to record"
        whom = "the post" if len(chosen) == 1 else "any tied or unlabelled posts"
        raise RelookError(f"{problem}. Relabel {whom} as one of {listed(labels)}.")
    pairs = zip(chosen, current, strict=True)
    return [(str(Action.KEEP if new == old else Action.RELABEL), new) for new, old in pairs]


def _storable(text: str) -> str:
    """PostgreSQL cannot store NUL, nor either database half of a surrogate pair."""
    return text.strip().replace("\0", "").encode(errors="replace").decode()
