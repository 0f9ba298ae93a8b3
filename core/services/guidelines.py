"""The guideline: what the labels mean, for reviewers and for a judge."""

from relook.core.services.users import User, as_is, for_leads, for_reviewers
from relook.core.store import datasets, guidelines
from relook.core.store.datasets import Dataset
from relook.core.store.guidelines import LONGEST, GuidelineChanged

__all__ = ["LONGEST", "GuidelineChanged", "change", "read"]

read = for_reviewers(as_is(datasets.guideline))


@for_leads
def change(user: User, dataset: Dataset, text: str, replacing: str = "") -> str:
    """`replacing` is the guideline that the lead started from. Returns the new one as stored."""
    return guidelines.change(dataset, text, replacing)
