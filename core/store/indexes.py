"""What a dataset's batches hold, as columns. They are made once, for browsing to load."""

import hashlib
from dataclasses import replace
from functools import lru_cache

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.fields import metadata_table
from relook.core.dataset.search_text import folded
from relook.core.dataset.snapshot import Snapshot
from relook.core.store import datasets, locks, questions
from relook.core.store import tables as t
from relook.core.store.batches import all_batches, posts_named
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
    stored = _stored_frames(dataset, batches)
    if stored.holds(BATCHES):
        return
    with locks.holding(dataset.workspace, f"index-{dataset.id}"):
        if stored.holds(BATCHES):
            return
        stored.clear()  # of what a killed process left
        alike = [one for one in _others(dataset, batches) if one.prefix.endswith(_ending(dataset))]
        whole = [one for one in alike if all(map(one.holds, (*_names(dataset), BATCHES)))]
        frames = None if snapshot or not whole else _patched(dataset, batches, whole[0])
        frames = frames or _made_from(dataset, snapshot or datasets.load(dataset, batches=batches))
        for name, frame in (frames | {BATCHES: pd.DataFrame({"id": batches})}).items():
            stored.write(name, frame)
    if batches == datasets.revision(dataset).batches:
        clear_others(dataset)


def prepare(dataset: Dataset, batch_id: int) -> None:
    """Every question's frames, as they will be once this unfinished batch has appeared."""
    with dataset.workspace.reading() as connection:
        batches = (*dataset.rows(connection).batches, batch_id)
        coming = replace(dataset, parts=questions.parts(connection, dataset.id, batches))
    for part in coming.each_part():
        refresh(part, batches)


def clear_others(dataset: Dataset) -> None:
    """Those of other batches than today's. Another question's stay, to be patched from."""
    wanted = tuple(_ending(part) for part in dataset.each_part() if part != dataset)
    with locks.holding(dataset.workspace, f"index-{dataset.id}"):
        for one in _others(dataset, datasets.revision(dataset).batches):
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


def _others(dataset: Dataset, batches: tuple[int, ...]) -> list[StoredFrames]:
    own, c = _stored_frames(dataset, batches), t.dataset_frames.c
    with dataset.workspace.reading() as connection:
        names = connection.scalars(sa.select(c.name).where(c.dataset_id == dataset.id))
        prefixes = {name[: len(own.prefix)] for name in names} - {own.prefix}
    return [replace(own, prefix=prefix) for prefix in prefixes]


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
    if {*others} - {batch.id for batch in all_batches(dataset)}:  # of an import that never appeared
        return None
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
    prefix = _digest(batches) + _ending(dataset)
    return StoredFrames(dataset.workspace, t.dataset_frames.c.dataset_id, dataset.id, prefix)


def _ending(dataset: Dataset) -> str:
    """Of the prefix of its question's frames."""
    return _digest((dataset.question.key, dataset == dataset.first)) + "/"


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
