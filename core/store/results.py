"""What runs produce. Readers go through finished runs only, so a run's rows appear all at once."""

import shutil
import time
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Queue
from relook.core.flags.signal import Signal
from relook.core.store import runs
from relook.core.store import tables as t
from relook.core.store.columnar import Shelf
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch
from relook.core.store.runs import Run, Status
from relook.core.store.workspace import Workspace

RESULT_TABLES = [table for table in t.schema.sorted_tables if "run_id" in table.c]
QUEUE_TYPES = {"rank": "int32", "post_id": "int32", "score": "float64", "flagged": "bool"}
QUEUE_TYPES |= {"implication_id": "Int32", "twin_id": "Int32"}


def publish(
    workspace: Workspace, run_id: int, metrics: dict[str, Any], **frames: pd.DataFrame
) -> None:
    """Write each frame, as rows if a table has its name, then mark the run as done."""
    for name, frame in frames.items():
        if name in t.schema.tables:
            workspace.insert_gently(t.schema.tables[name].insert(), frame.assign(run_id=run_id))
        else:
            _shelf(workspace, run_id).write(name, frame)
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


def queue_frames(queues: Mapping[Queue, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Each queue in order of rank, apart from its words, which are read a few at a time."""
    frames = {}
    for queue, items in queues.items():
        frames[f"queue_{queue}"] = items.reindex(columns=list(QUEUE_TYPES)).astype(QUEUE_TYPES)
        words = items.reindex(columns=["reason", "suggestion"])
        frames[f"reasons_{queue}"] = words.astype("str").fillna("")
    return frames


def nearest_frame(nearest_ids: np.ndarray, post_ids: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(nearest_ids, post_ids).rename(columns=str).reset_index().astype("int32")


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


def predictions(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, "predictions", "post_id")


def priors(workspace: Workspace, run: Run) -> pd.DataFrame:
    """In the order of `predictions`."""
    return _shelf(workspace, run.id).read("priors")


def clusters(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, "clusters", "cluster")


def nearest(workspace: Workspace, run: Run) -> pd.DataFrame:
    """By post_id, the ids of its nearest posts, nearest first."""
    return _frame(workspace, run.id, "nearest", "post_id")


def coordinates(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, "coordinates", "post_id")


def queue(workspace: Workspace, run: Run, name: str) -> pd.DataFrame:
    return _frame(workspace, run.id, f"queue_{name}", "rank")


def reasons(workspace: Workspace, run: Run, name: str, ranks: pd.Index) -> pd.DataFrame:
    return _shelf(workspace, run.id).read_rows(f"reasons_{name}", ranks - 1).set_axis(ranks)


def highlights(workspace: Workspace, sources: list[Run], post_ids: Collection[int]) -> pd.DataFrame:
    h = t.highlights.c
    query = sa.select(t.highlights).where(h.run_id.in_([run.id for run in sources]))
    with workspace.reading() as connection:
        return fetch(connection, query.where(among(h.post_id, post_ids)).order_by(h.run_id))


def _shelf(workspace: Workspace, run_id: int) -> Shelf:
    return Shelf(workspace, t.run_frames.c.run_id, run_id)


# A published run never changes.
@lru_cache(maxsize=12)
def _frame(workspace: Workspace, run_id: int, name: str, key: str) -> pd.DataFrame:
    return _shelf(workspace, run_id).read(name).set_index(key)
