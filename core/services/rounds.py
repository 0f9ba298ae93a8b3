"""Relabel rounds: planning one, its files, its answers and its outcome."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from relook.core.answering import counting
from relook.core.choices import Tool
from relook.core.errors import RelookError, listed
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.rounds import answers, owed, planning, receipt, sending, writers
from relook.core.rounds.plans import Plan
from relook.core.rounds.report import Report, report
from relook.core.services.users import User, as_is, for_leads
from relook.core.store import entries, locks, rounds
from relook.core.store.datasets import Dataset

plan = for_leads(as_is(planning.plan))
count = for_leads(as_is(rounds.count))
marks = for_leads(as_is(rounds.marks))
all_rounds = for_leads(as_is(rounds.all_rounds))


@for_leads
def start(user: User, dataset: Dataset, plan: Plan, tool: Tool, out: Path | None = None) -> Plan:
    """Gives the plan its round's number, and with `out` the paths of its files."""
    # First, so that a tool which cannot take this round refuses before anything is stored.
    contents = writers.files(dataset, plan.items, plan.settings, tool)
    paths = sending.save(user.workspace, contents, out) if out else []
    try:
        started = rounds.create(dataset, plan.settings, plan.items, plan.held_back)
    except RelookError:
        for path in paths:
            path.unlink()
        raise
    links = (one.link for one in entries.shared_rounds(dataset) if one.id == started.id)
    return replace(plan, round=started.number, files=paths, link="".join(links))


@for_leads
def take_answers(
    user: User,
    dataset: Dataset,
    given: Sequence[Source],
    options: Options,
    origin: answers.Origin,
    dry_run: bool = False,
) -> receipt.Receipt:
    if not dry_run:
        counting.count_all(dataset)  # so that somebody who answered there too is known
    with locks.holding(user.workspace, locks.BATCHES):
        return answers.take_answers(dataset, user.name, given, options, origin, dry_run)


@for_leads
def files(user: User, dataset: Dataset, round: int | None, tool: Tool) -> writers.Files:
    round_ = rounds.find(dataset, round)
    return writers.files(round_.dataset, round_.items, round_.settings, tool)


@for_leads
def write(user: User, dataset: Dataset, round: int | None, tool: Tool, out: Path) -> list[Path]:
    return sending.save(user.workspace, files(user, dataset, round, tool), out)


@for_leads
def outcome(user: User, dataset: Dataset, round: int | None = None) -> Report:
    """What the latest round, or this one, achieved. Print it, or save its `html()`."""
    counting.count_all(dataset)
    return outcome_so_far(user, dataset, round)


@for_leads
def outcome_so_far(user: User, dataset: Dataset, round: int | None) -> Report:
    """Without the answers in the dashboard that have yet to be counted in."""
    return report(rounds.find(dataset, round))


@for_leads
def overview(user: User, dataset: Dataset) -> pd.DataFrame:
    table, waiting = receipt.overview(rounds.all_rounds(dataset)), counting.uncounted(dataset)
    return table.assign(uncounted=[waiting.get(number, 0) for number in table["round"]])


@for_leads
def close(user: User, dataset: Dataset, round: int | None = None) -> None:
    """Stop waiting for its answers, so that its posts can go into another round."""
    rounds.close(round_ := rounds.find(dataset, round))
    counting.count_all(dataset, round_.number)


@for_leads
def reopen(user: User, dataset: Dataset, round: int | None = None) -> None:
    """Wait again for the votes that a closed round lacks."""
    rounds.reopen(rounds.find(dataset, round))


@for_leads
def delete(user: User, dataset: Dataset, round: int) -> None:
    """Remove a round that has no answers. The others keep their numbers."""
    rounds.delete(rounds.find(dataset, round))


@for_leads
def still_owed(
    user: User, dataset: Dataset, round: int | None = None, by: str = "post"
) -> pd.DataFrame:
    """The votes that a round lacks, by "post" or by "annotator"."""
    tables = {"post": owed.by_post, "annotator": owed.by_annotator}
    if by not in tables:
        raise RelookError(f"{by!r} is not one of {listed(tables)}.")
    counting.count_all(dataset, number := rounds.find(dataset, round).number)
    return tables[by](rounds.find(dataset, number))
