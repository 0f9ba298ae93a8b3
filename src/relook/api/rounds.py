"""Relabel rounds and annotators."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, cast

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
from relook.core.importing.cells import as_text
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.rounds.answers import Origin
from relook.core.rounds.plans import Plan
from relook.core.rounds.receipt import Receipt
from relook.core.services import annotators as annotator_services
from relook.core.services import answering, browsing, rounds

round_report = by_name(rounds.outcome)
list_rounds = by_name(rounds.overview)
close_round = by_name(rounds.close)
reopen_round = by_name(rounds.reopen)
delete_round = by_name(rounds.delete)
round_people = by_name(answering.people)
round_owed = by_name(rounds.still_owed)
agreement = by_question(annotator_services.agreement)
annotators = by_option(annotator_services.table)
labels_without = by_option(annotator_services.labels_without)


def plan_round(
    dataset: str,
    budget: int | None = None,
    *,
    posts: int | Sequence[Any] | None = None,
    each: int | None = None,
    question: str | None = None,
    format: str | None = None,
    out: str | Path | None = None,
    columns: str | Sequence[str] = (),
    dry_run: bool = False,
    **settings: Any,
) -> Plan:
    """Choose posts for `budget` votes, or ask `each` people about some `posts`: a number or ids.

    With `out` it also starts the round and writes its files, and with `link=True` it starts one
    that is answered in the dashboard. The other `settings` are annotators, control, most_votes,
    rewrites, blind, stop_early, checks and seed.
    """
    stored, tool, post_ids = ask(dataset, question), _tool(format, out), None
    if not (posts is None or isinstance(posts, Integral)):
        post_ids = sorted({*browsing.post_ids(user(), stored, [*map(as_text, as_list(posts))])})
    number = cast("int | None", posts) if post_ids is None else len(post_ids)
    chosen = Settings.asking(budget, number, each, columns=as_list(columns), **settings)
    plan = rounds.plan(user(), stored, chosen, tool, post_ids)
    if dry_run or not (out or chosen.link):
        return plan
    return rounds.start(user(), stored, plan, tool, Path(out) if out else None)


def round_link(dataset: str, round: int | None = None) -> str:
    """The annotators' page. Put the dashboard's address before it."""
    return answering.shared(user(), find(dataset), round).link


def round_person(
    dataset: str,
    person: str,
    *,
    known_as: str | None = None,
    set_aside: bool | None = None,
    round: int | None = None,
) -> None:
    """Say which of the dataset's annotators somebody is, or leave their answers out of a round."""
    shared = answering.shared(user(), find(dataset), round)
    answering.describe(user(), shared, person, known_as, set_aside)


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
