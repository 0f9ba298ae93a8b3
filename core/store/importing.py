"""Adding a corpus to a dataset as one batch.

Its rows are written in short transactions, so that reviewers' decisions get in between. The last
one makes them all appear.
"""

import uuid
from contextlib import suppress
from typing import Any

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import BatchKind
from relook.core.dataset.corpus import Additions, Corpus, Existing, found_in
from relook.core.dataset.questions import Question
from relook.core.errors import RelookError
from relook.core.store import batches, datasets, indexes, questions, unfinished
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert
from relook.core.store.workspace import Workspace

ROWS_AT_ONCE = 10_000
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
    indexed: bool = False,
) -> Dataset:
    """`target` is a name for a new dataset. `known` has the post_id for each key that it holds.

    If `indexed`, the frames that pages read are ready when the batch appears. Hold the lock on
    batches meanwhile.
    """
    unfinished.remove(workspace)
    blank = Batch(unfinished.KIND, "", "", {}, {}, [], undone=True)
    with workspace.writing() as connection:
        dataset = target if isinstance(target, Dataset) else _create(workspace, connection)
        batch_id, votes = batches.add(connection, dataset, blank), corpus.votes
        question_ids = {
            one.name: questions.answer(connection, dataset.id, batch_id, one, answers)
            for one in corpus.questions
            if len(answers := votes.label[votes.question == one.name].unique())
        }
    try:
        _add_rows(dataset, batch_id, question_ids, corpus, on_known, known)
        if indexed:
            indexes.prepare(dataset, batch_id)
        with workspace.writing() as connection:
            batches.finish(connection, dataset, batch_id, batch)
            if isinstance(target, str):
                connection.execute(t.datasets.update().filter_by(id=dataset.id), {"name": target})
    except Exception, KeyboardInterrupt:
        with suppress(RelookError):  # the next import removes what a broken store cannot
            unfinished.remove(workspace)
        raise
    dataset = datasets.with_id(workspace, dataset.id)
    for part in dataset.each_part() if indexed else ():
        indexes.clear_others(part)
    return dataset


def _add_rows(
    dataset: Dataset,
    batch_id: int,
    question_ids: dict[str, int],
    corpus: Corpus,
    on_known: Additions,
    known: pd.Series,
) -> None:
    def add(table: sa.Table, rows: pd.DataFrame) -> None:
        def write(connection: sa.Connection, some: pd.DataFrame) -> None:
            batches.check_wanted(connection, dataset)
            insert(connection, table, some.assign(batch_id=batch_id))

        dataset.workspace.write_in_chunks(rows, write, ROWS_AT_ONCE)

    posts = corpus.posts[~found_in(corpus.posts.key, known.index)].drop(columns="has_text")
    add(t.posts, posts.assign(dataset_id=dataset.id))
    with dataset.workspace.reading() as connection:
        batches.check_wanted(connection, dataset)
        # Ids rise in the order of insertion.
        created = sorted(connection.scalars(sa.select(p.id).filter_by(batch_id=batch_id)))
    on_new = corpus.on_posts(pd.Series(created, posts.key, dtype="int64"), adds=False)
    add(t.fields, on_known.fields)
    for _, votes, implications in (on_known, on_new):
        asked = votes.question.map(question_ids)
        add(t.votes, votes.drop(columns="question").assign(question_id=asked))
        add(t.implications, implications)


def _create(workspace: Workspace, connection: sa.Connection) -> Dataset:
    """Under a name that nobody would choose, so that a killed import takes none."""
    token = uuid.uuid4().hex
    created = t.datasets.insert().values(name=token, token=token).returning(t.datasets.c.id)
    dataset_id = connection.execute(created).scalar_one()
    blank = Question(id=questions.create(connection, dataset_id, Question()))
    return Dataset(workspace, dataset_id, token, token, (blank,), blank)
