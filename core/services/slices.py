"""Rates by topic, label, batch, column, term or group of annotators."""

from collections.abc import Sequence

import pandas as pd

from relook.core.review.current_labels import current_labels
from relook.core.services.users import User, for_leads, for_reviewers
from relook.core.slices import choosing, odd_batches
from relook.core.slices.choosing import SMALLEST_GROUP, TOPIC
from relook.core.store import runs
from relook.core.store.datasets import Dataset


@for_leads
def slices(
    user: User,
    dataset: Dataset,
    by: str = TOPIC,
    *,
    terms: Sequence[str] = (),
    smallest_group: int = SMALLEST_GROUP,
) -> pd.DataFrame:
    """Rates and intervals by topic, label, batch, term, confusion, COLUMN or annotator:COLUMN.

    By term they are for these `terms`, or else for the words that nearly decide a label. Groups
    of fewer annotators than `smallest_group` are left out, and named in `attrs["hidden"]`.
    """
    wanted = [terms] if isinstance(terms, str) else list(map(str, terms))
    return choosing.table(current_labels(dataset), str(by), wanted, smallest_group)


@for_leads
def ways(user: User, dataset: Dataset) -> list[str]:
    return choosing.ways(current_labels(dataset))


@for_reviewers
def batch_warnings(user: User, dataset: Dataset) -> list[str]:
    """A sentence for each batch whose labels are unlike the others'."""
    about = f"For “{dataset.question.title}”: " * (len(dataset.parts) > 1)
    found = odd_batches.find(current_labels(dataset), runs.scoring_run(dataset))
    return [about + one.words for one in found]
