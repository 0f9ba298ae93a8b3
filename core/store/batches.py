"""Batches: each import, each upload of a round's answers, and each second opinion."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from relook.core.errors import RelookError, listed
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among
from relook.core.store.rows import Rows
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
    query = sa.select(*columns).where(b.dataset_id == dataset.id).order_by(b.id)
    with dataset.workspace.reading() as connection:
        return [Batch(**row._asdict()) for row in connection.execute(query)]


def marks(dataset: Dataset) -> list[bool]:
    """Whether each is undone."""
    query = sa.select(b.undone).where(b.dataset_id == dataset.id).order_by(b.id)
    with dataset.workspace.reading() as connection:
        return list(connection.scalars(query))


def add(
    connection: sa.Connection, dataset_id: int, batch: Batch, labels: Iterable[str]
) -> dict[str, int]:
    """Returns the batch_id and the question_id for its votes."""
    if not connection.scalar(sa.select(t.datasets.c.id).filter_by(id=dataset_id)):
        raise RelookError("The dataset was deleted meanwhile, so nothing was stored.")
    rows = Rows(connection, dataset_id)
    row = {name: value for name, value in vars(batch).items() if name != "id"}
    row["came_without"] = rows.gaps
    created = t.batches.insert().values(dataset_id=dataset_id, **row).returning(b.id)
    ids = {"batch_id": connection.execute(created).scalar_one()}
    ids["question_id"] = rows.question_id()
    for label in labels:
        connection.execute(t.options.insert(), ids | {"name": label})
    return ids


def mark(dataset: Dataset, batch: Batch, undone: bool) -> None:
    with dataset.workspace.writing() as connection:
        connection.execute(t.batches.update().filter_by(id=batch.id).values(undone=undone))
        doubled = (
            Rows(connection, dataset.id).posts(p.key).group_by(p.key).having(sa.func.count() > 1)
        )
        if not undone and (keys := connection.scalars(doubled.limit(3)).all()):
            raise RelookError(
                f"A later batch has brought in the same ids, such as {listed(keys)}. "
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
        earlier = [one for one in Rows(connection, dataset.id).batches if one < batch.id]
        own, known = (
            sa.select(o.name).where(among(o.batch_id, ids)) for ids in ([batch.id], earlier)
        )
        decided = sa.select(d.post_id).where(d.label.in_(own), d.label.not_in(known))
        decided = decided.where(d.dataset_id == dataset.id)
        return posts_named(connection, [batch.id]).union(connection.scalars(decided))
