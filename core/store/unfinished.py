"""An import that is still being written, or was killed meanwhile. No reader counts its rows.

Its batch has a kind of its own until the last row is in. Whoever adds a batch holds the lock on
batches, so a batch of this kind is a dead import's whenever that lock is free.
"""

from functools import partial

import pandas as pd
import sqlalchemy as sa

from relook.core.store import locks
from relook.core.store import tables as t
from relook.core.store.frames import among, fetch
from relook.core.store.workspace import Workspace

KIND = "unfinished"
b = t.batches.c
BATCH_IDS = sa.select(b.id).where(b.kind == KIND).correlate(None)
# A new dataset appears together with its first batch.
DATASET_IDS = sa.select(b.dataset_id).group_by(b.dataset_id)
DATASET_IDS = DATASET_IDS.having(sa.func.count(sa.case((b.kind != KIND, 1))) == 0).correlate(None)


def remove(workspace: Workspace) -> None:
    """Hold the lock on batches meanwhile."""
    with workspace.reading() as connection:
        batch_ids = connection.scalars(BATCH_IDS).all()
    for batch_id in batch_ids:
        for key in (t.votes.c.id, t.implications.c.id, t.fields.c.post_id, t.posts.c.id):
            with workspace.reading() as connection:
                keys = fetch(connection, sa.select(key).filter_by(batch_id=batch_id))
            workspace.write_in_chunks(keys, partial(_delete, key, batch_id))
        with workspace.writing() as connection:
            connection.execute(t.datasets.delete().where(t.datasets.c.id.in_(DATASET_IDS)))
            connection.execute(t.batches.delete().filter_by(id=batch_id))


def remove_abandoned(workspace: Workspace) -> None:
    with locks.trying(workspace, locks.BATCHES) as free:
        if free:
            remove(workspace)


def _delete(key: sa.Column, batch_id: int, connection: sa.Connection, keys: pd.DataFrame) -> None:
    # The sum hides the batch's index, which SQLite would walk for every chunk.
    own = among(key, keys[key.name]), key.table.c.batch_id + 0 == batch_id
    connection.execute(key.table.delete().where(*own))
