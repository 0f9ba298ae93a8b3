"""Which batch brought each post, and what each vote came with."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.votes import in_force
from relook.core.store import tables as t
from relook.core.store.batches import finished_in
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch

b, p = t.batches.c, t.posts.c


def batch_numbers(dataset: Dataset, batches: tuple[int, ...], post_ids: pd.Index) -> np.ndarray:
    """For posts that these batches hold, their batches as users know them: by place, from 1."""
    first = sa.select(sa.func.min(p.id)).where(p.batch_id == b.id).scalar_subquery()
    query = sa.select(b.id, sa.func.coalesce(first, 0).label("first_post"))
    with dataset.workspace.reading() as connection:
        every = fetch(connection, query.where(finished_in(dataset)).order_by(b.id))
        rows = dataset.rows(connection, batches=batches)
        adopted = rows.posts(p.id, rows.since().label("batch")).where(among(p.batch_id, rows.gaps))
        given_again = fetch(connection, adopted)
    # Imports take turns, so a batch's posts lie between its first and the next batch's.
    starts = every.first_post[every.first_post > 0]
    numbers = starts.index.to_numpy()[starts.searchsorted(post_ids, "right") - 1]
    numbers[post_ids.get_indexer(given_again.id)] = every.id.searchsorted(given_again.batch)
    return numbers + 1


def voted_on_later(dataset: Dataset, batches: tuple[int, ...]) -> pd.DataFrame:
    """The post_id and batch_id wherever an import voted on a post that another had brought."""
    v = t.votes.c
    with dataset.workspace.reading() as connection:
        query = dataset.rows(connection, batches=batches).of(t.votes, v.post_id, v.batch_id)
        query = query.where(v.question_id == dataset.question.id, v.batch_id != p.batch_id)
        return fetch(connection, query.where(v.repeats == 0, v["round"] == 0).distinct())


def imported_votes(
    dataset: Dataset, batches: tuple[int, ...], post_ids: Collection[int]
) -> pd.DataFrame:
    """Those in force, less the rounds': post_id, label, and `batch` as users know it."""
    query = sa.select(b.id).where(finished_in(dataset)).order_by(b.id)
    with dataset.workspace.reading() as connection:
        every = connection.scalars(query).all()
        votes = in_force(dataset.rows(connection, post_ids, batches).votes())
    votes = votes[votes["round"] == 0]
    return votes[["post_id", "label"]].assign(batch=np.searchsorted(every, votes.batch_id) + 1)


def votes_as_given(
    dataset: Dataset, batches: tuple[int, ...], post_ids: Collection[int]
) -> pd.DataFrame:
    """Oldest first, with those given again: post_id, batch_id, annotator, metadata and `of_post`.

    That is the post's metadata as the vote's own batch gave it.
    """
    v, f = t.votes.c, t.fields.c
    with dataset.workspace.reading() as connection:
        rows = dataset.rows(connection, post_ids, batches)
        query = rows.of(t.votes, *v["id", "post_id", "batch_id", "annotator", "metadata"])
        votes = fetch(connection, query.where(v.question_id == dataset.question.id))
        first = rows.posts(p.id.label("post_id"), p.batch_id, p.metadata)
        later = rows.of(t.fields, *f["post_id", "batch_id", "metadata"])
        given = pd.concat([fetch(connection, first), fetch(connection, later)])
    given = given.rename(columns={"metadata": "of_post"})
    votes = votes.sort_values("id").merge(given, "left", ["post_id", "batch_id"])
    return votes.drop(columns="id").fillna({"of_post": ""})
