"""The decision log as a table for use outside Relook."""

from collections.abc import Collection

import pandas as pd

from relook.core.choices import Concern
from relook.core.store import datasets, decisions
from relook.core.store.datasets import Dataset


def log_table(dataset: Dataset, post_ids: Collection[int] | None = None) -> pd.DataFrame:
    log = decisions.history(dataset, post_ids)
    snapshots = datasets.load_parts(dataset, log.post_id.unique())
    posts, implications = (first := snapshots[dataset.parts[0]]).posts, first.implications
    conflict = log.implication_id.isin(implications.index[implications.conflict])
    for part, snapshot in snapshots.items():
        is_on_it = (log.question_id == part.id) & log.option.isin(["", part.option])
        disputed = log.post_id.isin(snapshot.posts.index[snapshot.posts.conflict])
        conflict |= (log.concern == Concern.LABEL) & is_on_it & disputed
    columns = {
        "id": log.post_id.map(posts.key).astype("str"),
        "time": in_utc(log.created_at),
        **log[["reviewer", "action", "label"]],
        "implication": log.wording,
        **log[["text", "note", "queue"]],
        "undone": in_utc(log.undone_at),
        "conflict": (conflict & log.undone_at.isna()).astype(int),
    }
    return pd.DataFrame(columns | ({"question": log.question} if len(snapshots) > 1 else {}))


def in_utc(seconds: pd.Series) -> pd.Series:
    return pd.to_datetime(seconds, unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ").fillna("")
