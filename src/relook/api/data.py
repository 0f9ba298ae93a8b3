"""Bringing datasets in, managing them and taking them out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, as_texts, as_user, by_name, find, user
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.services import datasets, exporting, importing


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


list_datasets = as_user(datasets.overview)
info = by_name(datasets.info)
rename = by_name(datasets.rename)


def delete(dataset: str) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    datasets.delete(user(), find(dataset))


def export(dataset: str, what: str = "dataset") -> pd.DataFrame:
    """The corrected `dataset`, the `relabel` queue, all `votes` or the log of `decisions`."""
    return exporting.table(user(), find(dataset), what)
