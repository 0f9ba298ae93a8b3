"""Relabel rounds and annotators."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from relook.api.arguments import (
    as_list,
    as_texts,
    ask,
    by_name,
    by_option,
    by_question,
    find,
    user,
)
from relook.core.choices import Namesakes, Tool, choose
from relook.core.dataset.round_settings import Settings
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.rounds.answers import Origin
from relook.core.rounds.planning import Plan
from relook.core.rounds.receipt import Receipt
from relook.core.services import annotators as annotator_services
from relook.core.services import rounds

round_report = by_name(rounds.outcome)
list_rounds = by_name(rounds.overview)
close_round = by_name(rounds.close)
reopen_round = by_name(rounds.reopen)
delete_round = by_name(rounds.delete)
round_owed = by_name(rounds.still_owed)
agreement = by_question(annotator_services.agreement)
annotators = by_option(annotator_services.table)
labels_without = by_option(annotator_services.labels_without)


def plan_round(
    dataset: str,
    budget: int,
    *,
    question: str | None = None,
    format: str | None = None,
    out: str | Path | None = None,
    columns: str | Sequence[str] = (),
    **settings: Any,
) -> Plan:
    """Choose posts for `budget` votes. With `out`, also start the round and write its files.

    `settings` are control, most_votes, rewrites, blind and seed.
    """
    stored, tool = ask(dataset, question), _tool(format, out)
    plan = rounds.plan(user(), stored, Settings(budget, columns=as_list(columns), **settings), tool)
    return plan if out is None else rounds.start(user(), stored, plan, tool, Path(out))


def write_round(
    dataset: str, out: str | Path, *, format: str | None = None, round: int | None = None
) -> list[Path]:
    """Write a round's files again, for any tool."""
    return rounds.write(user(), find(dataset), round, _tool(format, out), Path(out))


def round_answers(
    dataset: str,
    source: Source | Sequence[Source],
    *,
    round: int | None = None,
    question: str | None = None,
    mapping: Mapping[Any, Any] | None = None,
    same_as: Mapping[Any, Any] | None = None,
    namesakes: str | None = None,
    restore: bool = False,
    several_labels: str | None = None,
    annotator_per_file: bool = False,
    encoding: str | None = None,
    dry_run: bool = False,
    **columns: str | Sequence[str] | None,
) -> Receipt:
    """Add a round's answers as votes. `same_as` maps its annotators to those of the dataset.

    `namesakes` says whether the others with a known name are the "same" people or "different".
    With `restore`, an old answer may replace the one that corrected it.
    """
    roles = {role: names for role, names in columns.items() if names is not None}
    options = Options(
        roles,
        as_texts(mapping),
        several_labels,
        annotator_per_file,
        encoding=encoding,
        question=question,
    )
    alike = choose(Namesakes, namesakes) if namesakes else None
    origin = Origin(round, same_as=as_texts(same_as), namesakes=alike, restore=restore)
    return rounds.take_answers(user(), find(dataset), as_list(source), options, origin, dry_run)


def _tool(format: str | None, out: str | Path | None) -> Tool:
    name = format or Path(out or "").suffix[1:] or Tool.CSV
    return choose(Tool, name.lower().replace("_", "-").replace("labelstudio", Tool.LABEL_STUDIO))
