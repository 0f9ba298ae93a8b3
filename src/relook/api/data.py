"""Bringing datasets in, managing them and taking them out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, as_texts, find, user
from relook.core.choices import Export, choose
from relook.core.exporting import tables
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.review.current_labels import current_labels
from relook.core.review.summary import summarise
from relook.core.services import importing
from relook.core.store import datasets, removal
from relook.core.store.workspace import open_workspace


def import_data(
    source: Source | Sequence[Source],
    dataset: str,
    *,
    mapping: Mapping[Any, Any] | None = None,
    several_labels: str | None = None,
    annotator_per_file: bool = False,
    sheets: Sequence[str] = (),
    new_labels: bool = False,
    unnamed_votes: str | None = None,
    dry_run: bool = False,
    watch: Callable[[str], object] = lambda _: None,
    **columns: str | Sequence[str] | None,
) -> Report:
    """Add files or data frames to a dataset, creating it if need be.

    `columns` names the column for a role, as in `text="post"` or `votes=["a", "b"]`.
    `mapping` renames labels. `watch` hears the name of each stage. With `dry_run`
    nothing is stored, and the report says what would be.
    """
    options = Options(
        {role: names for role, names in columns.items() if names is not None},
        as_texts(mapping),
        several_labels,
        annotator_per_file,
        as_list(sheets),
        new_labels,
        unnamed_votes,
    )
    if dry_run:
        opened = importing.open_files(user(), as_list(source), dataset, options)
        return importing.preview(user(), opened, dataset, options)
    return importing.import_sources(user(), as_list(source), dataset, options, watch)[1]


def list_datasets() -> pd.DataFrame:
    """Each dataset's name, posts and labels."""
    return datasets.overview(open_workspace())


def rename(dataset: str, new_name: str) -> None:
    datasets.rename(find(dataset), new_name)


def delete(dataset: str) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    removal.delete(find(dataset))


def info(dataset: str) -> dict[str, Any]:
    """Counts of posts, votes, annotators, implications, labels and decisions."""
    return summarise(current_labels(find(dataset)))


def export(dataset: str, what: str = "dataset") -> pd.DataFrame:
    """The corrected `dataset`, the `relabel` queue, all `votes` or the log of `decisions`."""
    return tables.exported(find(dataset), choose(Export, what))
