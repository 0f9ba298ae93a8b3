"""The names that people give to clusters, by the post that each hangs on."""

from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch


def read(dataset: Dataset) -> pd.Series:
    query = sa.select(t.cluster_names).filter_by(**_owner(dataset))
    with dataset.workspace.reading() as connection:
        return fetch(connection, query).set_index("post_id")["name"].sort_index()


def replace(dataset: Dataset, old_post_ids: Collection[int], post_id: int, name: str) -> None:
    old = among(t.cluster_names.c.post_id, [*old_post_ids, post_id])
    with dataset.workspace.writing() as connection:
        connection.execute(t.cluster_names.delete().filter_by(**_owner(dataset)).where(old))
        if name:
            row = {"post_id": post_id, "name": name} | _owner(dataset)
            connection.execute(t.cluster_names.insert(), row)


def _owner(dataset: Dataset) -> dict[str, int | str]:
    """Clusters lie within labels, so each question has its own."""
    question = dataset.question
    return {"dataset_id": dataset.id, "question_id": question.id, "option": question.option}
