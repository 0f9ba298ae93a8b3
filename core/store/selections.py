"""Posts that somebody chose to review one by one, kept so that an address can name them."""

import secrets
import time
from collections.abc import Collection

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset

KEPT = 20  # of each reviewer in each dataset
STORED = np.dtype("<i8")
s = t.selections.c


def save(dataset: Dataset, reviewer: str, post_ids: Collection[int]) -> str:
    """Returns its token."""
    whose, token = {"dataset_id": dataset.id, "reviewer": reviewer}, secrets.token_hex(6)
    row = {"token": token, "post_ids": np.asarray(post_ids, STORED).tobytes()}
    older = sa.select(s.token).filter_by(**whose).order_by(s.created_at.desc()).offset(KEPT)
    with dataset.workspace.writing() as connection:
        connection.execute(t.selections.insert(), whose | row | {"created_at": time.time()})
        connection.execute(t.selections.delete().where(s.token.in_(older)))
    return token


def read(dataset: Dataset, token: str) -> pd.Index | None:
    query = sa.select(s.post_ids).filter_by(dataset_id=dataset.id, token=token)
    with dataset.workspace.reading() as connection:
        stored = connection.scalar(query)
    return None if stored is None else pd.Index(np.frombuffer(stored, STORED))
