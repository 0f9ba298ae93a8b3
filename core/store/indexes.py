"""A dataset's imported rows as columns, made once after each import for browsing to load."""

import json
from functools import lru_cache

import pandas as pd
import sqlalchemy as sa

from relook.core.search_text import folded
from relook.core.standing import Standing
from relook.core.store import datasets
from relook.core.store import tables as t
from relook.core.store.columnar import Shelf
from relook.core.store.datasets import Dataset

MOST_VALUES = 1_000  # of a column of text that can still be filtered or coloured by
VOTERS = {"post_id": "int32", "annotator": "category", "label": "category"}
LAST_WRITTEN = "texts"


def refresh(dataset: Dataset, import_id: int, standing: Standing) -> None:
    shelf = _shelf(dataset, import_id)
    if shelf.holds(LAST_WRITTEN):
        return
    posts = standing.posts
    shelf.write("posts", posts[["split"]].astype("category").reset_index())
    shelf.write("counts", standing.counts.astype("int32"))
    shelf.write("voters", standing.votes[list(VOTERS)].astype(VOTERS))
    shelf.write("metadata", _metadata(posts.metadata))
    texts = posts.text.mask(posts.context != "", posts.context + "\n" + posts.text)
    shelf.write(LAST_WRITTEN, folded(texts).to_frame("text"))
    i = t.imports.c
    earlier = sa.select(i.id).where(i.dataset_id == dataset.id, i.id < import_id)
    with dataset.workspace.writing() as connection:
        connection.execute(t.import_frames.delete().where(shelf.owner.in_(earlier)))


@lru_cache(maxsize=6)
def read(dataset: Dataset, import_id: int, name: str) -> pd.DataFrame:
    """posts, counts, metadata and texts have a row for each post, and voters for each vote."""
    shelf = _shelf(dataset, import_id)
    if not shelf.holds(LAST_WRITTEN):
        refresh(dataset, import_id, datasets.load(dataset, import_id=import_id))
    frame = shelf.read(name)
    # Parquet forgets that a column with no rows was one of categories.
    return frame.astype(VOTERS) if name == "voters" and frame.empty else frame


def _shelf(dataset: Dataset, import_id: int) -> Shelf:
    return Shelf(dataset.workspace, t.import_frames.c.import_id, import_id)


def _metadata(cells: pd.Series) -> pd.DataFrame:
    """Columns of many numbers as numbers, and of few values as categories."""
    codes, distinct = pd.factorize(cells)
    records = pd.DataFrame(json.loads(f"[{','.join(c or '{}' for c in distinct)}]"), dtype="str")
    columns = {}
    for name, values in records.fillna("").items():
        numbers = pd.to_numeric(values, errors="coerce")
        if numbers.nunique() > 12 and (numbers.abs() < float("inf"))[values != ""].all():
            columns[name] = numbers.astype(float)
        elif values.nunique() <= MOST_VALUES:
            columns[name] = values.astype("category")
    return pd.DataFrame(columns, records.index).iloc[codes]
