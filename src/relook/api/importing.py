"""Bringing data in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from relook.api.arguments import as_list, as_texts, user
from relook.core.errors import RelookError
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.services import importing


def import_data(
    source: Source | Sequence[Source],
    dataset: str,
    *,
    mapping: Mapping[Any, Any] | None = None,
    several_labels: str | None = None,
    annotator_per_file: bool = False,
    sheets: Sequence[str] = (),
    header_row: int | None = None,
    no_header: bool = False,
    encoding: str | None = None,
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
    if no_header and header_row:
        raise RelookError("Give a header's row or say that there is no header, but not both.")
    options = Options(
        {role: names for role, names in columns.items() if names is not None},
        as_texts(mapping),
        several_labels,
        annotator_per_file,
        as_list(sheets),
        new_labels,
        unnamed_votes,
        0 if no_header else header_row,
        encoding,
    )
    if dry_run:
        opened = importing.open_files(user(), as_list(source), dataset, options)
        return importing.preview(user(), opened, dataset, options)
    return importing.import_sources(user(), as_list(source), dataset, options, watch)[1]
