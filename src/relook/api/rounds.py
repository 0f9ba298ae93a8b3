"""Relabel rounds and annotators."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from relook.api.arguments import as_list, as_texts, find, user
from relook.core.choices import Tool, choose
from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.review import annotators as annotator_views
from relook.core.review.current_labels import current_labels
from relook.core.rounds import sending, writers
from relook.core.rounds.answers import take_answers
from relook.core.rounds.planning import Plan
from relook.core.rounds.receipt import Receipt, overview
from relook.core.rounds.report import Report, report
from relook.core.store import rounds as round_store


def plan_round(
    dataset: str,
    budget: int,
    *,
    format: str | None = None,
    out: str | Path | None = None,
    columns: str | Sequence[str] = (),
    **settings: Any,
) -> Plan:
    """Choose posts for `budget` votes. With `out`, also start the round and write its files.

    `settings` are control, most_votes, rewrites, blind and seed.
    """
    found, tool = find(dataset), _tool(format, out)
    plan = sending.plan_for(found, Settings(budget, columns=as_list(columns), **settings), tool)
    if out is None:
        return plan
    files = writers.files(found, plan.items, plan.settings, tool)
    paths = sending.save(found.workspace, files, Path(out))
    try:
        started = round_store.create(found, plan.settings, plan.items)
    except RelookError:
        for path in paths:
            path.unlink()
        raise
    return replace(plan, round=started.number, files=paths)


def write_round(
    dataset: str, out: str | Path, *, format: str | None = None, round: int | None = None
) -> list[Path]:
    """Write a round's files again, for any tool."""
    round_ = round_store.find(find(dataset), round)
    files = writers.files(round_.dataset, round_.items, round_.settings, _tool(format, out))
    return sending.save(round_.dataset.workspace, files, Path(out))


def round_answers(
    dataset: str,
    source: Source | Sequence[Source],
    *,
    round: int | None = None,
    mapping: Mapping[Any, Any] | None = None,
    same_as: Mapping[Any, Any] | None = None,
    several_labels: str | None = None,
    annotator_per_file: bool = False,
    **columns: str | Sequence[str] | None,
) -> Receipt:
    """Add a round's answers as votes. `same_as` maps its annotators to those of the dataset."""
    roles = {role: names for role, names in columns.items() if names is not None}
    options = Options(roles, as_texts(mapping), several_labels, annotator_per_file)
    return take_answers(
        find(dataset), user().name, as_list(source), options, round, as_texts(same_as)
    )


def round_report(dataset: str, round: int | None = None) -> Report:
    """What the latest round, or this one, achieved. Print it, or save its `html()`."""
    return report(round_store.find(find(dataset), round))


def list_rounds(dataset: str) -> pd.DataFrame:
    return overview(round_store.all_rounds(find(dataset)))


def close_round(dataset: str, round: int | None = None) -> None:
    """Stop waiting for its answers, so that its posts can go into another round."""
    round_store.close(round_store.find(find(dataset), round))


def agreement(dataset: str) -> float | None:
    """Krippendorff's alpha, or None where the votes cannot give one."""
    return annotator_views.alpha(current_labels(find(dataset)))


def annotators(dataset: str, *, strict_about: str | None = None) -> pd.DataFrame:
    """One row a named annotator, with their agreement, strictness and pattern of answers."""
    return annotator_views.table(current_labels(find(dataset)), strict_about)


def labels_without(dataset: str, annotator: str) -> pd.DataFrame:
    """The labels that would change without one annotator's votes. Nothing is changed."""
    return annotator_views.without(current_labels(find(dataset)), str(annotator))


def _tool(format: str | None, out: str | Path | None) -> Tool:
    name = format or Path(out or "").suffix[1:] or Tool.CSV
    return choose(Tool, name.lower().replace("_", "-").replace("labelstudio", Tool.LABEL_STUDIO))
