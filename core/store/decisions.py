"""The append-only log of what reviewers decided."""

import time
import uuid
from collections.abc import Collection, Mapping

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action, Concern
from relook.core.dataset.labelling import label_posts
from relook.core.dataset.labels import label_key
from relook.core.dataset.questions import Question
from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import RelookError, listed
from relook.core.store import datasets, questions
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert
from relook.core.store.rows import Rows, not_undone

POST_ACTIONS = (
    Action.KEEP,
    Action.RELABEL,
    Action.CONTEST,
    Action.SEND,
    Action.CLEAR,
    Action.ACCEPT,
    Action.ALLOW,
    Action.SKIP,
)
IMPLICATION_ACTIONS = (Action.KEEP, Action.REWRITE, Action.DROP, Action.SEND, Action.SKIP)
CONCERNS: dict[str, Concern] = {Action.ACCEPT: Concern.LEAK, Action.ALLOW: Concern.PATTERN}
MOST_AT_ONCE = 20_000
d = t.decisions.c


def record(
    dataset: Dataset,
    post_ids: Collection[int],
    action: str,
    reviewer: str,
    *,
    implication_id: int | None = None,
    wording: str = "",
    label: str = "",
    text: str = "",
    note: str = "",
    queue: str = "",
    token: str = "",
    seen: int = 0,
    batch_id: int = 0,
    also: Mapping[Question, tuple[str, str]] | None = None,
) -> None:
    """Log one decision on some posts or, given `implication_id`, on one post's implication.

    Its `wording` is by default the one that it had at the entry `seen`. A `token` that is in the
    log already is not logged again. `also` has an action and a label for other questions, which
    are part of the same decision.
    """
    _check(post_ids, action, implication_id, text)
    with dataset.workspace.reading() as connection:
        rows, asked = dataset.rows(connection, post_ids), len(set(post_ids))
        post_ids = sorted(connection.scalars(rows.posts(t.posts.c.id)))
        stored = None if implication_id is None else rows.record()
        if len(post_ids) < asked or (stored and implication_id not in set(stored.implications.id)):
            raise RelookError(f"That is not in {dataset.name!r}, so nothing was decided.")
        if stored:
            wording = wording or Snapshot.of(stored.up_to(seen)).implications.text[implication_id]
        entries = []
        for question, (done, chosen) in [
            *(also or {}).items(),
            (dataset.question, (action, label)),
        ]:
            _check(post_ids, done, implication_id, text)
            concern = Concern.IMPLICATION if stored else CONCERNS.get(done, Concern.LABEL)
            outcomes = [(str(done), "")] * len(post_ids)
            if not stored and done in (Action.KEEP, Action.RELABEL):
                own = dataset.about(question).rows(connection, post_ids)
                outcomes = _labelling(own, post_ids, done, chosen)
            about = {"question_id": question.id, "option": question.option, "concern": str(concern)}
            entries += [
                about | {"post_id": post_id, "action": outcome[0], "label": outcome[1]}
                for post_id, outcome in zip(post_ids, outcomes, strict=True)
            ]
    key = {"token": token or uuid.uuid4().hex, "batch_id": batch_id}
    shared = key | {
        "dataset_id": dataset.id,
        "last_batch_id": rows.last_batch_id,
        "implication_id": implication_id and int(implication_id),
        "wording": wording,
        "text": _storable(text) if action == Action.REWRITE else "",
        "note": _storable(note),
        "reviewer": reviewer,
        "queue": str(queue),
        "seen": int(seen),
        "created_at": time.time(),
    }
    with dataset.workspace.writing() as connection:
        if entries and not connection.scalar(sa.select(d.id).filter_by(**key).limit(1)):
            connection.execute(t.decisions.insert(), [shared | entry for entry in entries])


def undo(dataset: Dataset, reviewer: str, token: str = "", post_id: int | None = None) -> bool:
    """Take back this decision of the reviewer's, or else their latest. Returns whether it stood.

    With `post_id`, a decision on many posts stays in force for the others.
    """
    with dataset.workspace.writing() as connection:
        token = token or connection.scalar(_last_token(connection, dataset, reviewer)) or ""
        # Also its entries on undone posts, or a redo would bring those back.
        theirs = sa.select(t.decisions).filter_by(
            dataset_id=dataset.id, reviewer=reviewer, token=token
        )
        entries = fetch(connection, theirs.where(_standing(post_id)))
        undoing = {"action": str(Action.UNDO), "token": uuid.uuid4().hex, "created_at": time.time()}
        entries = entries.assign(undoes=entries.id, **undoing).drop(columns="id")
        return insert(connection, t.decisions, entries) > 0


def latest(dataset: Dataset, reviewer: str, post_id: int | None = None) -> sa.Row | None:
    """What `undo` would take back: its token, action, label, and numbers of posts and entries."""
    one_label = sa.case((sa.func.count(d.label.distinct()) == 1, sa.func.max(d.label)))
    query = sa.select(
        d.token,
        sa.func.max(d.action).label("action"),
        one_label.label("label"),
        sa.func.count(d.post_id.distinct()).label("posts"),
        sa.func.count().label("entries"),
    )
    with dataset.workspace.reading() as connection:
        last = _last_token(connection, dataset, reviewer).where(_standing(post_id))
        query = query.where(d.token == connection.scalar(last), _standing(post_id))
        return connection.execute(query.group_by(d.token)).first()


def skips(dataset: Dataset, reviewer: str, queue: str) -> pd.DataFrame:
    with dataset.workspace.reading() as connection:
        query = dataset.rows(connection).decisions()
        query = query.where(d.action == Action.SKIP, d.reviewer == reviewer, d.queue == queue)
        return fetch(connection, query.with_only_columns(d.id, d.post_id, d.implication_id))


def history(dataset: Dataset, post_ids: Collection[int] | None = None) -> pd.DataFrame:
    """Decisions, oldest first, with `undone_at` and the title of their `question`.

    Skips are their reviewer's own business.
    """
    undoing = t.decisions.alias()
    with dataset.workspace.reading() as connection:
        query = dataset.rows(connection, post_ids).log().where(d.action != Action.SKIP)
        query = query.outerjoin(undoing, undoing.c.undoes == d.id)
        log = fetch(connection, query.add_columns(undoing.c.created_at.label("undone_at")))
        names = {one.id: one.name for one in questions.stored(connection, dataset.id)}
    options = (": " + log.option).where(log.option != "", "")
    titles = log.question_id.map(names).astype("str") + options
    return log.assign(question=titles.where(log.concern == Concern.LABEL, ""))


def implication_worded(dataset: Dataset, post_id: int, wording: str) -> int:
    """The id of the post's implication that has this wording, or else that once had it."""
    stored = datasets.record(dataset, [post_id])
    now = Snapshot.of(stored).implications
    for texts in (now.text, now.imported, stored.decisions.set_index("implication_id").text):
        if wording and wording in set(texts):
            return int(texts.index[texts == wording][0])
    key = stored.posts.key[post_id]
    raise RelookError(f"Post {key!r} has no such implication. It has: {listed(now.text)}.")


def posts_touched(dataset: Dataset, after: int, up_to: int) -> list[int]:
    """By the entries of the log between these two."""
    query = sa.select(d.post_id).where(d.dataset_id == dataset.id, d.id.between(after + 1, up_to))
    with dataset.workspace.reading() as connection:
        return list(connection.scalars(query.distinct()))


def _standing(post_id: int | None) -> sa.ColumnElement[bool]:
    on_the_post = sa.true() if post_id is None else d.post_id == post_id
    return (d.action != Action.UNDO) & not_undone() & on_the_post


def _last_token(connection: sa.Connection, dataset: Dataset, reviewer: str) -> sa.Select:
    theirs = dataset.rows(connection).decisions().where(d.reviewer == reviewer)
    return theirs.with_only_columns(d.token).order_by(None).order_by(d.id.desc()).limit(1)


def _check(post_ids: Collection[int], action: str, implication_id: int | None, text: str) -> None:
    subject = "a post" if implication_id is None else "an implication"
    allowed = POST_ACTIONS if implication_id is None else IMPLICATION_ACTIONS
    if action not in allowed:
        raise RelookError(f"{str(action)!r} is no action on {subject}. Use {listed(allowed)}.")
    if action == Action.REWRITE and not text.strip():
        raise RelookError("A rewritten implication needs some text. To remove it, drop it.")
    if len(post_ids) > MOST_AT_ONCE:
        raise RelookError(f"One decision covers at most {MOST_AT_ONCE:,} posts. Choose fewer.")


def _labelling(rows: Rows, post_ids: list[int], action: str, label: str) -> list[tuple[str, str]]:
    """An action and a label for each post. A keep records the label that the reviewer saw."""
    labels, earlier = rows.labels(), rows.decided(Concern.LABEL)
    now = label_posts(pd.Index(post_ids), rows.question, labels, rows.votes(), earlier)
    current = now.label.tolist()
    label = {label_key(name): name for name in labels}.get(label_key(label), label)
    chosen = current if action == Action.KEEP and not label else [label] * len(current)
    if set(chosen) - set(labels):
        problem = f"{label!r} is not a label here" if label else "There is no label to record"
        whom = "the post" if len(chosen) == 1 else "the posts that have none"
        cure = f"as one of {listed(labels)}"
        if rows.question.option and not label:
            cure = "with the options that apply"
        raise RelookError(f"{problem}. Relabel {whom} {cure}.")
    pairs = zip(chosen, current, strict=True)
    return [(str(Action.KEEP if new == old else Action.RELABEL), new) for new, old in pairs]


def _storable(text: str) -> str:
    """PostgreSQL cannot store NUL, nor either database half of a surrogate pair."""
    return text.strip().replace("\0", "").encode(errors="replace").decode()
