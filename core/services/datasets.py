"""Finding, describing, renaming and deleting datasets."""

from typing import Any

import pandas as pd

from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.summary import summarise
from relook.core.services.users import User, for_leads, for_reviewers
from relook.core.store import datasets, removal
from relook.core.store.datasets import Dataset


@for_reviewers
def all_datasets(user: User) -> list[Dataset]:
    return datasets.all_datasets(user.workspace)


@for_reviewers
def find(user: User, name: str) -> Dataset:
    return datasets.find(user.workspace, name)


@for_reviewers
def overview(user: User) -> pd.DataFrame:
    """Each dataset's name, posts and labels."""
    return datasets.overview(user.workspace)


@for_reviewers
def labels(user: User, dataset: Dataset) -> CurrentLabels:
    return current_labels(dataset)


@for_reviewers
def info(user: User, dataset: Dataset) -> dict[str, Any]:
    """Counts of posts, votes, annotators, implications, labels and decisions."""
    return summarise(current_labels(dataset))


@for_leads
def rename(user: User, dataset: Dataset, new_name: str) -> None:
    datasets.rename(dataset, new_name)


@for_leads
def delete(user: User, dataset: Dataset) -> str:
    """Returns a warning if its text could not be erased at once."""
    removal.delete(dataset)
    return removal.STILL_ERASING if user.workspace.is_erasing else ""
