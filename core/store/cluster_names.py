"""The names that people give to clusters and topics, whose numbers outlast a scan."""

import pandas as pd
import sqlalchemy as sa

from relook.core.store import datasets
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset


def read(dataset: Dataset, of_topics: bool = False) -> dict[int, str]:
    query = sa.select(*t.cluster_names.c["number", "name"]).filter_by(**_owner(dataset, of_topics))
    with dataset.workspace.reading() as connection:
        return {row.number: row.name for row in connection.execute(query)}


def of(dataset: Dataset, numbers: pd.Index, of_topics: bool = False) -> pd.Series:
    """Empty for those that have none."""
    names = read(dataset, of_topics)
    return pd.Series([names.get(number, "") for number in numbers], numbers, "str")


def change(dataset: Dataset, number: int, name: str, of_topics: bool = False) -> None:
    """An empty name takes the name away."""
    whose = "A topic's" if of_topics else "A cluster's"
    name = name.strip() and datasets.checked_name(name.strip(), whose)
    own = _owner(dataset, of_topics) | {"number": int(number)}
    with dataset.workspace.writing() as connection:
        connection.execute(t.cluster_names.delete().filter_by(**own))
        if name:
            connection.execute(t.cluster_names.insert(), own | {"name": name})


def _owner(dataset: Dataset, of_topics: bool) -> dict[str, int | str]:
    """Clusters lie within labels, so each question has its own."""
    return {"dataset_id": dataset.id, "question": "" if of_topics else dataset.question.key}
