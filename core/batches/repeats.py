"""The rows of an import that only say again what a dataset has, as most of a growing export do.

They are stored, since they count once the earlier batch is undone. Until then readers skip them.
"""

import numpy as np
import pandas as pd

from relook.core.dataset import fields
from relook.core.dataset.corpus import Additions
from relook.core.dataset.record import Record
from relook.core.dataset.votes import in_force

VOTE = ["post_id", "annotator", "label", "metadata"]


def marked(rows: Additions, records: list[Record]) -> Additions:
    """With `repeats` on each row. There is a record for each question, with all of their posts."""
    record = records[0]
    posts = fields.updated(record.posts, record.fields).loc[rows.fields.post_id]
    given, held = (frame[fields.FIELDS].reset_index(drop=True) for frame in (rows.fields, posts))
    same = ((given == held) | (given == "")).all(axis=1).to_numpy()
    known = _hashes(rows.implications, "post_id", "text").isin(
        _hashes(record.implications, "post_id", "text")
    )
    changed = np.zeros(len(rows.votes), dtype=bool)
    for one in records:
        own = rows.votes[asked := (rows.votes.question == one.question.name).to_numpy()]
        changed[asked] = own.post_id.isin(_posts_with_other_votes(own, in_force(one.votes)))
    return Additions(
        rows.fields.assign(repeats=same.astype("int64")),
        rows.votes.assign(repeats=(~changed).astype("int64")),
        rows.implications.assign(repeats=known.astype("int64")),
    )


def _posts_with_other_votes(given: pd.DataFrame, held: pd.DataFrame) -> pd.Series:
    """A post's unnamed votes replace each other as a whole, so none of those may be missing."""
    unnamed = (held.annotator == "") & held.post_id.isin(given.post_id[given.annotator == ""])
    new, old = (_hashes(votes, *VOTE) for votes in (given, held))
    differs = new.value_counts().sub(old.value_counts(), fill_value=0).loc[lambda n: n != 0].index
    changed = given.post_id[new.isin(differs) | (given.adds == 1)]
    return pd.concat([changed, held.post_id[unnamed & old.isin(differs)]])


def _hashes(rows: pd.DataFrame, *columns: str) -> pd.Series:
    return pd.util.hash_pandas_object(rows[list(columns)], index=False)
