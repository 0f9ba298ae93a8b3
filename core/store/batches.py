"""Batches: each import, each upload of a round's answers, and each second opinion."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from relook.core.errors import RelookError, listed
from relook.core.store import questions, unfinished
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among
from relook.core.store.rows import LABEL_OR_OPTION
from relook.core.store.sources import Fingerprint

b, p = t.batches.c, t.posts.c


@dataclass(frozen=True)
class Batch:
    kind: str
    digest: str  # of its content, by which a repeat is known
    author: str
    reading: dict[str, Any]  # how its files were read
    report: dict[str, Any]
    sources: list[Fingerprint] | None  # None where the first release kept none
    round: int = 0
    undone: bool = False
    created_at: float = field(default_factory=time.time)
    id: int = 0  # once it is stored


def all_batches(dataset: Dataset) -> list[Batch]:
    """Oldest first. Users know each by its place in this list, from 1."""
    columns = (column for column in b if column.name in Batch.__annotations__)
    query = sa.select(*columns).where(finished_in(dataset)).order_by(b.id)
    with dataset.workspace.reading() as connection:
        return [Batch(**row._asdict()) for row in connection.execute(query)]


def marks(dataset: Dataset) -> list[bool]:
    """Whether each is undone."""
    query = sa.select(b.undone).where(finished_in(dataset)).order_by(b.id)
    with dataset.workspace.reading() as connection:
        return list(connection.scalars(query))


def finished_in(dataset: Dataset) -> sa.ColumnElement[bool]:
    return (b.dataset_id == dataset.id) & (b.kind != unfinished.KIND)


def add(connection: sa.Connection, dataset: Dataset, batch: Batch) -> int:
    """Hold the lock on batches meanwhile, or it could appear before an import with a lower id."""
    check_wanted(connection, dataset)
    row = _row(batch) | {"dataset_id": dataset.id, "came_without": dataset.rows(connection).gaps}
    return connection.execute(t.batches.insert().values(row).returning(b.id)).scalar_one()


def finish(connection: sa.Connection, dataset: Dataset, batch_id: int, batch: Batch) -> None:
    """Let it take the place of an unfinished one, whose rows all count from now on."""
    check_wanted(connection, dataset)
    connection.execute(t.batches.update().filter_by(id=batch_id), _row(batch))


def check_wanted(connection: sa.Connection, dataset: Dataset) -> None:
    if not connection.scalar(sa.select(t.datasets.c.id).filter_by(id=dataset.id)):
        raise RelookError("The dataset was deleted meanwhile, so nothing was stored.")


def _row(batch: Batch) -> dict[str, Any]:
    return {name: value for name, value in vars(batch).items() if name != "id"}


def mark(dataset: Dataset, batch: Batch, undone: bool) -> None:
    with dataset.workspace.writing() as connection:
        connection.execute(t.batches.update().filter_by(id=batch.id).values(undone=undone))
        doubled = dataset.rows(connection).posts(p.key).group_by(p.key).having(sa.func.count() > 1)
        if not undone and (keys := connection.scalars(doubled.limit(3)).all()):
            raise RelookError(
                f"A later batch has brought in the same ids, such as {listed(keys)}. "
                "Undo that one first."
            )
        names = [question.name for question in questions.answered(connection, dataset.id)]
        if twice := {name for name in names if names.count(name) > 1}:
            raise RelookError(
                f"Another batch has made a different question named {listed(twice)}. "
                "Undo that one first."
            )


def posts_named(connection: sa.Connection, batch_ids: Iterable[int]) -> set[int]:
    """All that these batches have rows on."""
    columns = p.id, t.fields.c.post_id, t.round_answers.c.post_id
    named = (sa.select(one).where(one.table.c.batch_id.in_([*batch_ids])) for one in columns)
    return set(connection.scalars(sa.union_all(*named)))


def posts_affected(dataset: Dataset, batch: Batch) -> set[int]:
    """Those that it names, and those to which a reviewer gave a label that only it brought."""
    o, d = t.options.c, t.decisions.c
    with dataset.workspace.reading() as connection:
        earlier = [one for one in dataset.rows(connection).batches if one < batch.id]
        own, known = (
            sa.select(o.question_id, o.name).where(among(o.batch_id, ids))
            for ids in ([batch.id], earlier)
        )
        named = sa.tuple_(d.question_id, LABEL_OR_OPTION)
        decided = sa.select(d.post_id).where(named.in_(own), named.not_in(known))
        decided = decided.where(d.dataset_id == dataset.id)
        return posts_named(connection, [batch.id]).union(connection.scalars(decided))
