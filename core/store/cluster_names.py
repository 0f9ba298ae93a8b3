"""The names that people give to clusters and topics, whose numbers outlast a scan."""

import pandas as pd
import sqlalchemy as sa

from relook.core.store import datasets
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch


def read(dataset: Dataset, of_topics: bool = False) -> pd.Series:
    query = sa.select(t.cluster_names).filter_by(**_owner(dataset, of_topics))
    with dataset.workspace.reading() as connection:
        return fetch(connection, query).set_index("number")["name"].sort_index()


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
