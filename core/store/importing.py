"""Adding a corpus to a dataset as one batch, in one transaction."""

import uuid
from typing import Any

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import BatchKind
from relook.core.dataset.corpus import Additions, Corpus, Existing, found_in
from relook.core.dataset.questions import Question
from relook.core.store import batches, datasets, questions
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert
from relook.core.store.workspace import Workspace

p = t.posts.c


def existing(dataset: Dataset) -> Existing:
    with dataset.workspace.reading() as connection:
        rows = dataset.rows(connection)
        posts = fetch(connection, rows.posts(p.id, p.key, p.text)).set_index("key")
        voters = connection.scalars(rows.of(t.votes, t.votes.c.annotator).distinct()).all()
        asked = questions.answered(connection, dataset.id)
    return Existing(posts.text, posts.id, asked, voters, readings(dataset))


def readings(dataset: Dataset) -> list[dict[str, Any]]:
    """How its imports were read, oldest first. The first release did not keep that."""
    live = [one for one in batches.all_batches(dataset) if not one.undone]
    return [one.reading for one in live if one.kind == BatchKind.IMPORT and one.reading]


def had_posts(dataset: Dataset, batch: Batch, post_ids: pd.Series) -> bool:
    """Whether the batch's rows on these posts count, as they do unless the posts came later."""
    with dataset.workspace.reading() as connection:
        rows = dataset.rows(connection)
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
        batch_id, votes = batches.add(connection, dataset, batch), corpus.votes
        question_ids = {
            one.name: questions.answer(connection, dataset.id, batch_id, one, answers)
            for one in corpus.questions
            if len(answers := votes.label[votes.question == one.name].unique())
        }
        insert(connection, t.posts, posts.assign(dataset_id=dataset.id, batch_id=batch_id))
        # Ids rise in the order of insertion.
        created = sorted(connection.scalars(sa.select(p.id).filter_by(batch_id=batch_id)))
        on_new = corpus.on_posts(pd.Series(created, posts.key, dtype="int64"), adds=False)
        insert(connection, t.fields, on_known.fields.assign(batch_id=batch_id))
        for rows in (on_known, on_new):
            ids = {"batch_id": batch_id, "question_id": rows.votes.question.map(question_ids)}
            insert(connection, t.votes, rows.votes.drop(columns="question").assign(**ids))
            insert(connection, t.implications, rows.implications.assign(batch_id=batch_id))
    return datasets.with_id(workspace, dataset.id)


def _create(workspace: Workspace, connection: sa.Connection, name: str) -> Dataset:
    row = {"name": name, "token": uuid.uuid4().hex}
    created = t.datasets.insert().values(row).returning(t.datasets.c.id)
    dataset_id = connection.execute(created).scalar_one()
    blank = Question(id=questions.create(connection, dataset_id, Question()))
    return Dataset(workspace, dataset_id, name, row["token"], (blank,), blank)
