"""What runs produce. Readers go through finished runs only, so a run's rows appear all at once."""

import shutil
import time
from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.store import runs
from relook.core.store import tables as t
from relook.core.store.columnar import StoredFrames
from relook.core.store.frames import among, fetch, insert
from relook.core.store.runs import Run, Status
from relook.core.store.workspace import Workspace

QUEUE_TYPES = {"rank": "int32", "post_id": "int32", "score": "float64", "flagged": "bool"}
QUEUE_TYPES |= {"implication_id": "Int32", "twin_id": "Int32"}
WORDS = ["reason", "suggestion"]


def publish(
    workspace: Workspace, run_id: int, metrics: dict[str, Any], **frames: pd.DataFrame
) -> None:
    """Write each frame, as rows if a table has its name, then mark the run as done."""
    for name, frame in frames.items():
        if name in t.schema.tables:
            workspace.write_gently(frame.assign(run_id=run_id), partial(_insert, name))
        else:
            of_run(workspace, run_id).write(name, frame)
    runs.update(workspace, run_id, status=Status.DONE, metrics=metrics, finished_at=time.time())


def discard(workspace: Workspace, run_id: int) -> None:
    """Remove whatever a run has written, once readers no longer count it as done."""
    shutil.rmtree(workspace.model_folder(run_id), ignore_errors=True)
    of_run(workspace, run_id).clear()
    with workspace.writing() as connection:
        for table in (t.evaluations, t.highlights):
            connection.execute(table.delete().filter_by(run_id=run_id))


def queue_frames(queues: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Each queue in order of rank, apart from its words, which are read a few at a time."""
    frames = {}
    for queue, items in queues.items():
        items = items.reset_index().assign(rank=range(1, len(items) + 1))
        shared = items.reindex(columns=list(QUEUE_TYPES)).astype(QUEUE_TYPES)
        frames[f"queue_{queue}"] = shared.join(items[items.columns.difference([*shared, *WORDS])])
        frames[f"reasons_{queue}"] = items.reindex(columns=WORDS).astype("str").fillna("")
    return frames


def nearest_frame(nearest_ids: np.ndarray, post_ids: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(nearest_ids, post_ids).rename(columns=str).reset_index().astype("int32")


def predictions(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, "predictions", "post_id")


def priors(workspace: Workspace, run: Run, name: str = "priors") -> pd.DataFrame:
    """By post_id. They are stored without ids, in the order of the run's `predictions`."""
    return of_run(workspace, run.id).read(name).set_axis(predictions(workspace, run).index)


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
    return of_run(workspace, run.id).read_rows(f"reasons_{name}", ranks - 1).set_axis(ranks)


def highlights(workspace: Workspace, sources: list[Run], post_ids: Collection[int]) -> pd.DataFrame:
    h = t.highlights.c
    query = sa.select(t.highlights).where(h.run_id.in_([run.id for run in sources]))
    with workspace.reading() as connection:
        return fetch(connection, query.where(among(h.post_id, post_ids)).order_by(h.run_id))


def _insert(table: str, connection: sa.Connection, rows: pd.DataFrame) -> None:
    insert(connection, t.schema.tables[table], rows)


def of_run(workspace: Workspace, run_id: int) -> StoredFrames:
    return StoredFrames(workspace, t.run_frames.c.run_id, run_id)


# A published run never changes.
@lru_cache(maxsize=12)
def _frame(workspace: Workspace, run_id: int, name: str, key: str) -> pd.DataFrame:
    return of_run(workspace, run_id).read(name).set_index(key)
