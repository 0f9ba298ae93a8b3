"""A dataset's imported rows as columns, made once after each import for browsing to load."""

from functools import lru_cache

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.search_text import folded
from relook.core.dataset.snapshot import Snapshot, metadata_table
from relook.core.store import datasets, locks
from relook.core.store import tables as t
from relook.core.store.columnar import StoredFrames
from relook.core.store.datasets import Dataset

MOST_VALUES = 1_000  # of a column of text that can still be filtered or coloured by
MOST_PATCHED = 100_000  # posts
VOTERS = {"post_id": "int32", "annotator": "category", "label": "category"}
NAMES = ("posts", "counts", "voters", "metadata", "texts")
# The last post and vote that the frames hold. It is written last, so it proves them whole.
REACH = "reach"
Frames = dict[str, pd.DataFrame]


def refresh(dataset: Dataset, import_id: int, snapshot: Snapshot | None = None) -> None:
    stored_frames, i = _stored_frames(dataset, import_id), t.imports.c
    if stored_frames.holds(REACH):
        return
    with locks.holding(dataset.workspace, f"index-{dataset.id}"):
        if stored_frames.holds(REACH):
            return
        earlier = sa.select(i.id).where(i.dataset_id == dataset.id, i.id < import_id)
        with dataset.workspace.reading() as connection:
            stored = (
                sa.select(stored_frames.owner).where(stored_frames.owner.in_(earlier)).distinct()
            )
            older = [_stored_frames(dataset, one) for one in sorted(connection.scalars(stored))]
        whole = [one for one in older if all(map(one.holds, (*NAMES, REACH)))]
        frames = None if snapshot or not whole else _with_new_votes(dataset, import_id, whole[-1])
        frames = frames or _made_from(snapshot or datasets.load(dataset, import_id=import_id))
        stored_frames.clear()  # of what a killed process left
        for name, frame in frames.items():
            stored_frames.write(name, frame)
        for one in older:
            one.clear()


@lru_cache(maxsize=6)
def read(dataset: Dataset, import_id: int, name: str) -> pd.DataFrame:
    """posts, counts, metadata and texts have a row for each post, and voters for each vote."""
    refresh(dataset, import_id)
    frame = _stored_frames(dataset, import_id).read(name)
    # Parquet forgets that a column with no rows was one of categories.
    return frame.astype(VOTERS) if name == "voters" and frame.empty else frame


def _made_from(snapshot: Snapshot) -> Frames:
    posts = snapshot.posts
    texts = posts.text.mask(posts.context != "", posts.context + "\n" + posts.text)
    return {
        "posts": posts[["split"]].astype("category").reset_index(),
        "counts": snapshot.counts.astype("int32"),
        "voters": snapshot.votes[list(VOTERS)].astype(VOTERS),
        "metadata": _metadata(posts.metadata),
        "texts": folded(texts).to_frame("text"),
        REACH: pd.DataFrame(
            {"post": [posts.index.max()], "vote": snapshot.votes.id.to_numpy().max(initial=0)}
        ),
    }


def _with_new_votes(dataset: Dataset, import_id: int, stored_frames: StoredFrames) -> Frames | None:
    """An earlier import's frames, patched. None if posts or labels are new too."""
    p, v = t.posts.c, t.votes.c
    reach, ours = stored_frames.read(REACH), p.dataset_id + 0 == dataset.id
    with dataset.workspace.reading() as connection:
        if connection.scalar(sa.select(p.id).where(ours, p.id > int(reach.post[0])).limit(1)):
            return None
        newer = sa.select(v.post_id).join(t.posts).where(ours, v.id > int(reach.vote[0]))
        post_ids = set(connection.scalars(newer))
    if len(post_ids) > MOST_PATCHED:
        return None
    touched = datasets.load(dataset, post_ids, import_id)
    frames = {name: stored_frames.read(name) for name in NAMES}
    if touched.labels != list(frames["counts"]):
        return None
    rows = frames["posts"].post_id.searchsorted(touched.counts.index)
    frames["counts"].iloc[rows] = touched.counts.to_numpy("int32")
    voters = frames["voters"][~frames["voters"].post_id.isin(post_ids)]
    frames["voters"] = pd.concat([voters, touched.votes[list(VOTERS)]]).astype(VOTERS)
    return frames | {REACH: reach.assign(vote=max([reach.vote[0], *touched.votes.id]))}


def _stored_frames(dataset: Dataset, import_id: int) -> StoredFrames:
    return StoredFrames(dataset.workspace, t.import_frames.c.import_id, import_id)


def _metadata(cells: pd.Series) -> pd.DataFrame:
    """Columns of many numbers as numbers, and of few values as categories."""
    columns = {}
    for name, values in metadata_table(cells).items():
        codes, distinct = pd.factorize(values)
        numbers = pd.to_numeric(distinct, errors="coerce")
        if numbers.nunique() > 12 and (abs(numbers) < float("inf"))[distinct != ""].all():
            columns[name] = numbers.to_numpy(float)[codes]
        elif len(distinct) <= MOST_VALUES:
            columns[name] = values.astype("category")
    return pd.DataFrame(columns, range(len(cells)))
