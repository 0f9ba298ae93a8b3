"""What a dataset's batches hold, as columns. They are made once, for browsing to load."""

import hashlib
from dataclasses import replace
from functools import lru_cache

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.fields import metadata_table
from relook.core.dataset.search_text import folded
from relook.core.dataset.snapshot import Snapshot
from relook.core.store import datasets, locks
from relook.core.store import tables as t
from relook.core.store.batches import posts_named
from relook.core.store.columnar import StoredFrames
from relook.core.store.datasets import Dataset

MOST_VALUES = 1_000  # of a column of text that can still be filtered or coloured by
MOST_PATCHED = 20_000  # posts
VOTERS = {"post_id": "int32", "annotator": "category", "label": "category"}
OF_POSTS = ("metadata", "texts")  # kept once, with the first question's
OF_QUESTION = ("posts", "counts", "voters")
BATCHES = "batches"  # that the frames are made from. It is written last, so it proves them whole.

Frames = dict[str, pd.DataFrame]


def refresh(dataset: Dataset, batches: tuple[int, ...], snapshot: Snapshot | None = None) -> None:
    stored, c = _stored_frames(dataset, batches), t.dataset_frames.c
    if stored.holds(BATCHES):
        return
    with locks.holding(dataset.workspace, f"index-{dataset.id}"):
        if stored.holds(BATCHES):
            return
        stored.clear()  # of what a killed process left
        with dataset.workspace.reading() as connection:
            names = connection.scalars(sa.select(c.name).where(c.dataset_id == dataset.id))
            prefixes = {name[: len(stored.prefix)] for name in names}
        others = [replace(stored, prefix=prefix) for prefix in prefixes]
        alike = [one for one in others if one.prefix.endswith(f"{_asked(dataset)}/")]
        whole = [one for one in alike if all(map(one.holds, (*_names(dataset), BATCHES)))]
        frames = None if snapshot or not whole else _patched(dataset, batches, whole[0])
        frames = frames or _made_from(dataset, snapshot or datasets.load(dataset, batches=batches))
        for name, frame in (frames | {BATCHES: pd.DataFrame({"id": batches})}).items():
            stored.write(name, frame)
        # Another question's frames stay until it has been patched from them.
        wanted = tuple(f"{_asked(part)}/" for part in dataset.each_part() if part != dataset)
        for one in others if batches == datasets.revision(dataset).batches else ():
            if not one.prefix.endswith(wanted):
                one.clear()


def read(dataset: Dataset, batches: tuple[int, ...], name: str) -> pd.DataFrame:
    """posts, counts, metadata and texts have a row for each post, and voters for each vote."""
    if name in ("posts", "counts"):  # which `current_labels` keeps
        return _read(dataset, batches, name)
    return _kept(dataset.first if name in OF_POSTS else dataset, batches, name)


def _read(dataset: Dataset, batches: tuple[int, ...], name: str) -> pd.DataFrame:
    refresh(dataset, batches)
    frame = _stored_frames(dataset, batches).read(name)
    # Parquet forgets that a column with no rows was one of categories.
    return frame.astype(VOTERS) if name == "voters" and frame.empty else frame


_kept = lru_cache(maxsize=4)(_read)


def _names(dataset: Dataset) -> tuple[str, ...]:
    return OF_QUESTION + OF_POSTS * (dataset == dataset.first)


def _made_from(dataset: Dataset, snapshot: Snapshot) -> Frames:
    posts = snapshot.posts
    frames = {
        "posts": _posts(snapshot).astype("category").reset_index(),
        "counts": snapshot.counts.astype("int32"),
        "voters": snapshot.votes[list(VOTERS)].astype(VOTERS),
    }
    if dataset != dataset.first:
        return frames
    texts = posts.text.mask(posts.context != "", posts.context + "\n" + posts.text)
    return frames | {"metadata": _metadata(posts.metadata), "texts": folded(texts).to_frame("text")}


def _posts(snapshot: Snapshot) -> pd.DataFrame:
    return snapshot.posts[["split"]].assign(majority=snapshot.shown_labels("majority"))


def _patched(dataset: Dataset, batches: tuple[int, ...], stored: StoredFrames) -> Frames | None:
    """The frames of other batches, mended. None unless only some votes and splits differ."""
    others = stored.read(BATCHES).id.tolist()
    with dataset.workspace.reading() as connection:
        post_ids = posts_named(connection, set(others) ^ set(batches))
    if len(post_ids) > MOST_PATCHED:
        return None
    before, touched = (datasets.load(dataset, post_ids, state) for state in (others, batches))
    rest = ["context", "metadata"]
    if touched.labels != before.labels or not touched.posts[rest].equals(before.posts[rest]):
        return None
    frames = {name: stored.read(name) for name in _names(dataset)}
    posts, voters = frames["posts"].set_index("post_id"), frames["voters"]
    rows = posts.index.isin(post_ids)
    frames["counts"].loc[rows] = touched.counts.to_numpy("int32")
    for name, column in _posts(touched).items():
        posts[name] = posts[name].cat.set_categories(
            posts[name].cat.categories.union(column.unique())
        )
        posts.loc[rows, name] = column.to_numpy()
        posts[name] = posts[name].cat.remove_unused_categories()
    voters = pd.concat([voters[~voters.post_id.isin(post_ids)], touched.votes[list(VOTERS)]])
    voters = voters.astype(VOTERS)
    voters["annotator"] = voters.annotator.cat.remove_unused_categories()
    return frames | {"posts": posts.reset_index(), "voters": voters}


def _stored_frames(dataset: Dataset, batches: tuple[int, ...]) -> StoredFrames:
    prefix = f"{_digest(batches)}{_asked(dataset)}/"
    return StoredFrames(dataset.workspace, t.dataset_frames.c.dataset_id, dataset.id, prefix)


def _asked(dataset: Dataset) -> str:
    return _digest((dataset.question.key, dataset == dataset.first))


def _digest(subject: object) -> str:
    return hashlib.sha256(str(subject).encode()).hexdigest()[:16]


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
