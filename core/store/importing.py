"""Adding a corpus to a dataset as one batch, in one transaction."""

import uuid
from typing import Any

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import BatchKind
from relook.core.dataset.corpus import Additions, Corpus, Existing, found_in
from relook.core.dataset.questions import Question
from relook.core.store import batches
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert
from relook.core.store.rows import Rows
from relook.core.store.workspace import Workspace

p = t.posts.c


def existing(dataset: Dataset) -> Existing:
    with dataset.workspace.reading() as connection:
        rows = Rows(connection, dataset.id)
        posts = fetch(connection, rows.posts(p.id, p.key, p.text)).set_index("key")
        voters = connection.scalars(rows.of(t.votes, t.votes.c.annotator).distinct()).all()
        labels = rows.labels()
    return Existing(posts.text, posts.id, {Question(): labels}, voters, readings(dataset))


def readings(dataset: Dataset) -> list[dict[str, Any]]:
    """How its imports were read, oldest first. The first release did not keep that."""
    live = [one for one in batches.all_batches(dataset) if not one.undone]
    return [one.reading for one in live if one.kind == BatchKind.IMPORT and one.reading]


def had_posts(dataset: Dataset, batch: Batch, post_ids: pd.Series) -> bool:
    """Whether the batch's rows on these posts count, as they do unless the posts came later."""
    with dataset.workspace.reading() as connection:
        rows = Rows(connection, dataset.id)
        later = connection.scalars(rows.posts(p.id).where(rows.since() > batch.id)).all()
    return not post_ids.isin(later).any()


def add_corpus(
    workspace: Workspace,
    target: Dataset | str,
    batch: Batch,
    corpus: Corpus,
    on_known: Additions,
    known: pd.Series,
) -> Dataset:
    """`target` is a name for a new dataset. `known` has the post_id for each key that it holds."""
    posts = corpus.posts[~found_in(corpus.posts.key, known.index)].drop(columns="has_text")
    with workspace.writing() as connection:
        dataset = target if isinstance(target, Dataset) else _create(workspace, connection, target)
        ids = batches.add(connection, dataset.id, batch, corpus.votes.label.unique())
        batch_id = ids["batch_id"]
        insert(connection, t.posts, posts.assign(dataset_id=dataset.id, batch_id=batch_id))
        # Ids rise in the order of insertion.
        created = sorted(connection.scalars(sa.select(p.id).filter_by(batch_id=batch_id)))
        on_new = corpus.on_posts(pd.Series(created, posts.key, dtype="int64"), adds=False)
        insert(connection, t.fields, on_known.fields.assign(batch_id=batch_id))
        for rows in (on_known, on_new):
            insert(connection, t.votes, rows.votes.drop(columns="question").assign(**ids))
            insert(connection, t.implications, rows.implications.assign(batch_id=batch_id))
    return dataset


def _create(workspace: Workspace, connection: sa.Connection, name: str) -> Dataset:
    row = {"name": name, "token": uuid.uuid4().hex}
    created = t.datasets.insert().values(row).returning(t.datasets.c.id)
    dataset = Dataset(workspace, connection.execute(created).scalar_one(), **row)
    question = {"dataset_id": dataset.id, "name": "label", "kind": "choice"}
    connection.execute(t.questions.insert(), question)
    return dataset
