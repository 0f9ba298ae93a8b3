"""What runs produce. Readers go through finished runs only, so a run's rows appear all at once."""

import shutil
import time
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.flags.signal import Signal
from relook.core.store import runs
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch
from relook.core.store.runs import Run, Status
from relook.core.store.workspace import Workspace

RESULT_TABLES = [table for table in t.schema.sorted_tables if "run_id" in table.c]


def publish(
    workspace: Workspace, run_id: int, metrics: dict[str, Any], **frames: pd.DataFrame
) -> None:
    """Write each frame to the table of its name, then mark the run as done."""
    for name, frame in frames.items():
        workspace.insert_gently(t.schema.tables[name].insert(), frame.assign(run_id=run_id))
    runs.update(workspace, run_id, status=Status.DONE, metrics=metrics, finished_at=time.time())


def discard(workspace: Workspace, run_id: int) -> None:
    """Remove whatever an unfinished run had written."""
    shutil.rmtree(workspace.model_folder(run_id), ignore_errors=True)
    with workspace.writing() as connection:
        for table in RESULT_TABLES:
            connection.execute(sa.delete(table).where(table.c.run_id == run_id))


def signal_rows(signals: list[Signal], post_ids: pd.Index, labels: list[str]) -> pd.DataFrame:
    ids = post_ids.to_numpy("<i8").tobytes()
    rows = [(s.name, s.about, labels, ids, s.outputs.astype("<f4").tobytes()) for s in signals]
    return pd.DataFrame(rows, columns=["name", "about", "labels", "post_ids", "outputs"])


def flag_rows(queues: Iterable[pd.DataFrame]) -> pd.DataFrame:
    columns = [column.name for column in t.flags.c if column.name != "run_id"]
    rows = pd.concat([items.reindex(columns=columns).astype(object) for items in queues])
    return rows.fillna({"suggestion": ""}).astype({"implication_id": "Int64", "twin_id": "Int64"})


def earlier_signals(dataset: Dataset, post_ids: pd.Index, labels: list[str]) -> dict[str, Signal]:
    """The latest published signal of each name, with NaN for posts that came after it."""
    s = t.signals.c
    published = sa.select(s.run_id, s.name, s.labels).join(t.runs).order_by(t.runs.c.finished_at)
    published = published.where(t.runs.c.dataset_id == dataset.id, t.runs.c.status == Status.DONE)
    found = {}
    with dataset.workspace.reading() as connection:
        newest = {r.name: r.run_id for r in connection.execute(published) if r.labels == labels}
        for name, run_id in newest.items():
            query = sa.select(t.signals).where(s.run_id == run_id, s.name == name)
            row = connection.execute(query).one()
            ids = np.frombuffer(row.post_ids, "<i8")
            outputs = pd.DataFrame(np.frombuffer(row.outputs, "<f4").reshape(len(ids), -1), ids)
            found[name] = Signal(name, row.about, outputs.reindex(post_ids).to_numpy(np.float64))
    return found


def predictions(
    workspace: Workspace, run: Run, post_ids: Collection[int] | None = None
) -> pd.DataFrame:
    """By post_id, each with its cluster's anchor."""
    p, c = t.predictions.c, t.clusters.c
    query = (
        sa.select(t.predictions, c.anchor_id)
        .join(t.clusters, (c.run_id == p.run_id) & (c.cluster == p.cluster))
        .where(p.run_id == run.id, among(p.post_id, post_ids))
    )
    return _indexed(workspace, query, "post_id")


def nearest_ids(workspace: Workspace, run: Run) -> np.ndarray:
    p = t.predictions.c
    query = sa.select(p.nearest_ids).where(p.run_id == run.id).order_by(p.post_id)
    with workspace.reading() as connection:
        return np.array(connection.scalars(query).all(), dtype=np.int64)


def highlights(workspace: Workspace, sources: list[Run], post_ids: Collection[int]) -> pd.DataFrame:
    h = t.highlights.c
    query = sa.select(t.highlights).where(h.run_id.in_([run.id for run in sources]))
    with workspace.reading() as connection:
        return fetch(connection, query.where(among(h.post_id, post_ids)).order_by(h.run_id))


def coordinates(workspace: Workspace, run: Run | None) -> pd.DataFrame:
    query = sa.select(t.coordinates).where(t.coordinates.c.run_id == (run.id if run else None))
    return _indexed(workspace, query, "post_id")


def flags(workspace: Workspace, run: Run, queue: str, last_rank: int) -> pd.DataFrame:
    f = t.flags.c
    query = sa.select(t.flags).where(f.run_id == run.id, f.queue == queue, f.rank <= last_rank)
    with workspace.reading() as connection:
        return fetch(connection, query.order_by(f.rank))


def _indexed(workspace: Workspace, query: sa.Select, key: str) -> pd.DataFrame:
    with workspace.reading() as connection:
        return fetch(connection, query).drop(columns="run_id").set_index(key)
