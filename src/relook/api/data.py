"""Managing datasets, and taking them out."""

import pandas as pd

from relook.api.arguments import as_user, by_name, find, user
from relook.core.services import datasets, exporting

list_datasets = as_user(datasets.overview)
info = by_name(datasets.info)
rename = by_name(datasets.rename)


def delete(dataset: str) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    datasets.delete(user(), find(dataset))


def export(dataset: str, what: str = "dataset") -> pd.DataFrame:
    """The corrected `dataset`, the `relabel` queue, all `votes` or the log of `decisions`."""
    return exporting.table(user(), find(dataset), what)
