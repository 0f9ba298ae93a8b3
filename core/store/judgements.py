"""A language model's answers, kept so that none is paid for twice. They go with their dataset."""

from collections.abc import Iterable, Mapping
from itertools import batched
from typing import Any

import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.workspace import CHUNK_ROWS, Workspace

j = t.judgements.c


def read(workspace: Workspace, keys: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Of those that have an answer, in any dataset. Of two, always the same one."""
    query, answers = sa.select(j.key, j.answer).order_by(j.dataset_id.desc()), {}
    with workspace.reading() as connection:
        for some in batched(keys, CHUNK_ROWS, strict=False):
            rows = connection.execute(query.where(j.key.in_(some)))
            answers.update({row.key: row.answer for row in rows})
    return answers


def add(dataset: Dataset, answers: Mapping[str, dict[str, Any]]) -> None:
    """Those that the dataset has already stay as they are."""
    own = sa.select(j.key).filter_by(dataset_id=dataset.id)
    for some in batched(answers, CHUNK_ROWS, strict=False):
        with dataset.workspace.writing() as connection:
            if new := set(some) - set(connection.scalars(own.where(j.key.in_(some)))):
                rows = [{"dataset_id": dataset.id, "key": k, "answer": answers[k]} for k in new]
                connection.execute(t.judgements.insert(), rows)
