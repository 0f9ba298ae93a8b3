"""Bringing data in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from relook.api.arguments import as_list, as_texts, user
from relook.core.dataset.labels import parse_scale
from relook.core.errors import RelookError
from relook.core.importing.cells import as_text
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
    question: str | None = None,
    merge_repeats: bool = False,
    dry_run: bool = False,
    watch: Callable[[str], object] = lambda _: None,
    **columns: Any,
) -> Report:
    """Add files or data frames to a dataset, creating it if need be.

    `columns` names the column for a role, as in `text="post"` or `votes=["a", "b"]`.
    Each of `label=["a", "b"]` is a question. So is each of `ordered=`, which takes a name, a
    list, or a dict from names to their scales. Questions come in the order given.
    `mapping` renames labels. `watch` hears the name of each stage. With `dry_run`
    nothing is stored, and the report says what would be.
    """
    if no_header and header_row:
        raise RelookError("Give a header's row or say that there is no header, but not both.")
    given = {role: names for role, names in columns.items() if names is not None}
    scales = _scales(given.get("ordered", ()))
    asked = {"label": as_list(given.get("label", ())), "ordered": list(scales)}
    options = Options(
        {role: _names(names) for role, names in given.items() if role != "ordered"},
        as_texts(mapping),
        several_labels,
        annotator_per_file,
        as_list(sheets),
        new_labels,
        unnamed_votes,
        0 if no_header else header_row,
        encoding,
        ordered=scales,
        order=[as_text(name) for role in given for name in asked.get(role, ())],
        question=question,
        merge_repeats=merge_repeats,
    )
    if dry_run:
        opened = importing.open_files(user(), as_list(source), dataset, options)
        return importing.preview(user(), opened, dataset, options)
    return importing.import_sources(user(), as_list(source), dataset, options, watch)[1]


def _names(given: Any) -> str | list[str]:
    return given if isinstance(given, str) else [as_text(name) for name in as_list(given)]


def _scales(ordered: Any) -> dict[str, Sequence[str]]:
    if not isinstance(ordered, Mapping):
        ordered = dict(as_text(one).partition("=")[::2] for one in as_list(ordered))
    scales = {as_text(name): _names(() if one is None else one) for name, one in ordered.items()}
    return {name: parse_scale(one) if isinstance(one, str) else one for name, one in scales.items()}
