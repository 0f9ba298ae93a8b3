"""Which batch brought each post."""

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch

b, p = t.batches.c, t.posts.c


def batch_numbers(dataset: Dataset, batches: tuple[int, ...], post_ids: pd.Index) -> np.ndarray:
    """For posts that these batches hold, their batches as users know them: by place, from 1."""
    first = sa.select(sa.func.min(p.id)).where(p.batch_id == b.id).scalar_subquery()
    query = sa.select(b.id, sa.func.coalesce(first, 0).label("first_post"))
    with dataset.workspace.reading() as connection:
        every = fetch(connection, query.where(b.dataset_id == dataset.id).order_by(b.id))
        rows = dataset.rows(connection, batches=batches)
        adopted = rows.posts(p.id, rows.since().label("batch")).where(among(p.batch_id, rows.gaps))
        given_again = fetch(connection, adopted)
    # Writers take turns, so a batch's posts lie between its first and the next batch's.
    starts = every.first_post[every.first_post > 0]
    numbers = starts.index.to_numpy()[starts.searchsorted(post_ids, "right") - 1]
    numbers[post_ids.get_indexer(given_again.id)] = every.id.searchsorted(given_again.batch)
    return numbers + 1
