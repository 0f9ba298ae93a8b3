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
    """Write the frames, then mark the run as done."""
    write(workspace, run_id, "", frames)
    runs.update(workspace, run_id, status=Status.DONE, metrics=metrics, finished_at=time.time())


def write(
    workspace: Workspace, run_id: int, prefix: str, frames: Mapping[str, pd.DataFrame]
) -> None:
    """A frame is written as rows if a table has its name."""
    for name, frame in frames.items():
        if name == t.highlights.name:
            frame = frame.assign(about=prefix + frame.about.astype("str"))
        if name in t.schema.tables:
            workspace.write_in_chunks(frame.assign(run_id=run_id), partial(_insert, name))
        else:
            of_run(workspace, run_id, prefix).write(name, frame)


def discard(workspace: Workspace, run_id: int) -> None:
    """Remove whatever a run has written, once readers no longer count it as done."""
    shutil.rmtree(workspace.model_folder(run_id), ignore_errors=True)
    with workspace.writing() as connection:
        for table in (t.evaluations, t.highlights):
            connection.execute(table.delete().filter_by(run_id=run_id))
    of_run(workspace, run_id).clear()  # last, so that `with_frames` finds what a kill left


def with_frames(workspace: Workspace, run_ids: Collection[int]) -> list[int]:
    owner = t.run_frames.c.run_id
    with workspace.reading() as connection:
        return list(connection.scalars(sa.select(owner).where(among(owner, run_ids)).distinct()))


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
    return _frame(workspace, run.id, run.prefix, "predictions", "post_id")


def priors(workspace: Workspace, run: Run, name: str = "priors") -> pd.DataFrame:
    """By post_id. They are stored without ids, in the order of the run's `predictions`."""
    stored = of_run(workspace, run.id, run.prefix)
    return stored.read(name).set_axis(predictions(workspace, run).index)


def clusters(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, run.prefix, "clusters", "cluster")


def nearest(workspace: Workspace, run: Run) -> pd.DataFrame:
    """By post_id, the ids of its nearest posts, nearest first. All questions share them."""
    return _frame(workspace, run.id, "", "nearest", "post_id")


def topics(workspace: Workspace, run: Run | None) -> pd.DataFrame:
    """By topic: title, phrases and central_id. All questions share them."""
    if run and _has_topics(workspace, run.id):
        return _frame(workspace, run.id, "", "topics", "topic")
    none = pd.DataFrame(
        index=pd.Index([], "int64", name="topic"), columns=["title", "phrases"], dtype="str"
    )
    return none.assign(central_id=0)


def post_topics(workspace: Workspace, run: Run | None) -> pd.Series:
    if run and _has_topics(workspace, run.id):
        return _frame(workspace, run.id, "", "post_topics", "post_id").topic
    return pd.Series(index=pd.Index([], "int64"), dtype="int32", name="topic")


def coordinates(workspace: Workspace, run: Run) -> pd.DataFrame:
    return _frame(workspace, run.id, run.prefix, "coordinates", "post_id")


def queue(workspace: Workspace, run: Run, name: str) -> pd.DataFrame:
    return _frame(workspace, run.id, run.prefix, f"queue_{name}", "rank")


def reasons(workspace: Workspace, run: Run, name: str, ranks: pd.Index) -> pd.DataFrame:
    stored = of_run(workspace, run.id, run.prefix)
    return stored.read_rows(f"reasons_{name}", ranks - 1).set_axis(ranks)


def highlights(
    workspace: Workspace, sources: list[Run], post_ids: Collection[int], abouts: Collection[str]
) -> pd.DataFrame:
    h = t.highlights.c
    own = [(run.id, run.prefix + about) for run in sources for about in abouts]
    query = sa.select(t.highlights).where(among(h.run_id, [run.id for run in sources]))
    query = query.where(sa.tuple_(h.run_id, h.about).in_(own), among(h.post_id, post_ids))
    with workspace.reading() as connection:
        rows = fetch(connection, query.order_by(h.run_id))
    return rows.assign(about=rows.about.str.replace(r".*/", "", regex=True))


def _insert(table: str, connection: sa.Connection, rows: pd.DataFrame) -> None:
    insert(connection, t.schema.tables[table], rows)


def of_run(workspace: Workspace, run_id: int, prefix: str = "") -> StoredFrames:
    return StoredFrames(workspace, t.run_frames.c.run_id, run_id, prefix)


# A published run never changes.
@lru_cache(maxsize=128)
def _frame(workspace: Workspace, run_id: int, prefix: str, name: str, key: str) -> pd.DataFrame:
    return of_run(workspace, run_id, prefix).read(name).set_index(key)


@lru_cache(maxsize=32)
def _has_topics(workspace: Workspace, run_id: int) -> bool:
    """A scan by 0.1.0 found none."""
    return of_run(workspace, run_id).holds("topics")
