"""Comparing a dataset's annotators."""

import pandas as pd

from relook.core.review import annotators
from relook.core.review.current_labels import current_labels
from relook.core.services.users import User, for_reviewers
from relook.core.store.datasets import Dataset


@for_reviewers
def agreement(user: User, dataset: Dataset) -> float | None:
    """Krippendorff's alpha, or None where the votes cannot give one.

    For several answers it is the mean of the options' own.
    """
    alphas = [annotators.alpha(current_labels(one)) for one in dataset.each_option()]
    known = [alpha for alpha in alphas if alpha is not None]
    return sum(known) / len(known) if known else None


@for_reviewers
def table(user: User, dataset: Dataset, *, strict_about: str | None = None) -> pd.DataFrame:
    """One row a named annotator, with their agreement, strictness and share of guessing."""
    return annotators.table(current_labels(dataset), strict_about)


@for_reviewers
def labels_without(user: User, dataset: Dataset, annotator: str) -> pd.DataFrame:
    """The labels that would change without one annotator's votes. Nothing is changed."""
    return annotators.without(current_labels(dataset), str(annotator))
