"""Second opinions. Each addition is a batch, and those of one name make one opinion."""

import hashlib
import io
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import BatchKind
from relook.core.dataset.opinion import KEYS, Opinion, Subject
from relook.core.store import batches, locks
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among
from relook.core.store.sources import Fingerprint

b = t.batches.c


def add(
    dataset: Dataset,
    opinion: Opinion,
    author: str,
    report: dict[str, Any],
    files: list[str],
    sources: list[Fingerprint],
) -> bool:
    """Returns False, and stores nothing, if it only repeats the last batch of its name.

    `report` holds fields of an import's Report, such as its remarks.
    """
    about = {name: value for name, value in vars(opinion).items() if name != "rows"}
    about["subject"] = str(opinion.subject)
    hashes = pd.util.hash_pandas_object(opinion.rows, index=False).sort_values().to_numpy()
    digest = hashlib.sha256(f"{about}{[*opinion.rows]}".encode() + hashes.tobytes()).hexdigest()
    reading: dict[str, Any] = {"opinion": about, "files": files}
    if opinion.subject == Subject.LABELS:
        reading["question"] = _asked(dataset)
    else:
        dataset = dataset.first
    batch = Batch(
        BatchKind.OPINION,
        digest,
        author,
        reading,
        report | {"second_opinion": opinion.name},
        sources,
    )
    content = opinion.rows.to_parquet(index=False, compression="zstd")
    with locks.holding(dataset.workspace, locks.BATCHES), dataset.workspace.writing() as connection:
        own = [row for row in _live(connection, dataset) if _who(row) == _who(batch)]
        if own and own[-1].digest == digest:
            return False
        batch_id = batches.add(connection, dataset, batch)
        connection.execute(t.opinions.insert(), {"batch_id": batch_id, "content": content})
    return True


def live(dataset: Dataset) -> tuple[int, ...]:
    """The ids of the batches that are not undone, on the dataset's question."""
    with dataset.workspace.reading() as connection:
        return tuple(row.id for row in _live(connection, dataset))


@lru_cache(maxsize=4)
def read(dataset: Dataset, batch_ids: tuple[int, ...]) -> list[Opinion]:
    """Oldest first. Where two batches of one name cover a post, the later counts."""
    query = sa.select(b.reading, t.opinions.c.content).join_from(t.batches, t.opinions)
    parts = defaultdict(list)
    with dataset.workspace.reading() as connection:
        for row in connection.execute(query.where(among(b.id, batch_ids)).order_by(b.id)):
            about = row.reading["opinion"] | {"subject": Subject(row.reading["opinion"]["subject"])}
            parts[_who(row)].append(Opinion(rows=pd.read_parquet(io.BytesIO(row.content)), **about))
    return [_joined(own) for own in parts.values()]


def _joined(parts: list[Opinion]) -> Opinion:
    rows = pd.concat([part.rows.assign(saw_label=part.saw_labels) for part in parts])
    rows = rows.drop_duplicates(KEYS[parts[0].subject], keep="last", ignore_index=True)
    is_blind = all(part.is_blind for part in parts)
    return replace(parts[-1], rows=rows, saw_labels=bool(rows.saw_label.any()), is_blind=is_blind)


def _live(connection: sa.Connection, dataset: Dataset) -> list[sa.Row]:
    query = sa.select(b.id, b.digest, b.reading).order_by(b.id)
    ours = query.filter_by(dataset_id=dataset.id, kind=BatchKind.OPINION, undone=False)
    asked = [_asked(dataset), *[None] * (dataset == dataset.first)]
    return [row for row in connection.execute(ours) if row.reading.get("question") in asked]


def _asked(dataset: Dataset) -> list[int | str]:
    return [dataset.question.id, dataset.question.option]


def _who(batch: Batch | sa.Row) -> tuple[str, str]:
    return batch.reading["opinion"]["name"], batch.reading["opinion"]["subject"]
