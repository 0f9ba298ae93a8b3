"""Finding, describing, renaming and deleting datasets."""

from typing import Any

from relook.core.review import summaries
from relook.core.review.current_labels import current_labels
from relook.core.services.users import User, as_is, for_leads, for_reviewers, in_workspace
from relook.core.store import datasets, removal
from relook.core.store.datasets import Dataset

all_datasets = for_reviewers(in_workspace(datasets.all_datasets))
find = for_reviewers(in_workspace(datasets.find))
once_named = for_reviewers(in_workspace(datasets.once_named))
overview = for_reviewers(in_workspace(datasets.overview))
revision = for_reviewers(as_is(datasets.revision))
labels = for_reviewers(as_is(current_labels))


@for_reviewers
def info(user: User, dataset: Dataset) -> dict[str, Any]:
    """Counts of posts, votes, annotators, implications, labels, decisions and questions."""
    return summaries.summary(dataset)


@for_leads
def rename(user: User, dataset: Dataset, new_name: str) -> None:
    datasets.rename(dataset, new_name)


@for_leads
def delete(user: User, dataset: Dataset) -> str:
    """Returns a warning if its text could not be erased at once."""
    removal.delete(dataset)
    return removal.STILL_ERASING if user.workspace.is_erasing else ""
