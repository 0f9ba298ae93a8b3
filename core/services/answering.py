"""Rounds that are answered in the dashboard. An annotator can do nothing else."""

import pandas as pd

from relook.core.answering import counting, dealing, progress, recording
from relook.core.answering.people import describe as describe_person
from relook.core.answering.tally import Tally
from relook.core.errors import Cure, RelookError
from relook.core.services.users import User, as_is, for_everyone, for_leads
from relook.core.store import entries, rounds, rules
from relook.core.store.datasets import Dataset
from relook.core.store.entries import SharedRound

marks = for_leads(as_is(entries.marks))


@for_everyone
def find(user: User, token: str) -> SharedRound:
    return entries.by_token(user.workspace, token)


@for_everyone
def joined(user: User, token: str = "") -> list[SharedRound]:
    """The rounds whose link the user has followed, or has in this `token`, latest first."""
    return [find(user, token) for token in entries.joined(user.workspace, user.name, token)]


@for_everyone
def guideline(user: User, round_: SharedRound) -> str:
    return rules.whole_guideline(round_.dataset)


@for_everyone
def deal(user: User, round_: SharedRound) -> dealing.Hand:
    return dealing.deal(round_, user.name)


@for_everyone
def answer(
    user: User,
    round_: SharedRound,
    post_id: int,
    token: str,
    chosen: recording.Chosen,
    implication: str = "",
) -> None:
    recording.record(round_, user.name, post_id, token, chosen, implication)


@for_everyone
def undo(user: User, round_: SharedRound, token: str) -> None:
    """An answer that has become a vote stands until they give another."""
    entries.withdraw(round_, user.name, token)


@for_leads
def shared(user: User, dataset: Dataset, round: int | None = None) -> SharedRound:
    number = rounds.find(dataset, round).number
    if not (meant := [one for one in entries.shared_rounds(dataset) if one.number == number]):
        raise RelookError(
            f"Round {number} goes out in files, and is not answered in the dashboard.",
            Cure("See what it lacks", command="round owed"),
        )
    return meant[0]


@for_leads
def how_far(user: User, round_: SharedRound) -> progress.Progress:
    if counting.end_if_complete(tally := Tally.of(find(user, round_.token))):
        tally = Tally.of(find(user, round_.token))
    return progress.progress(tally)


@for_leads
def people(user: User, dataset: Dataset, round: int | None = None) -> pd.DataFrame:
    """One row for each person in a round that is answered in the dashboard."""
    return how_far(user, shared(user, dataset, round)).people


@for_leads
def count_in(user: User, round_: SharedRound) -> None:
    counting.count_in(round_)


@for_leads
def describe(
    user: User,
    round_: SharedRound,
    person: str,
    known_as: str | None = None,
    set_aside: bool | None = None,
) -> None:
    describe_person(find(user, round_.token), person, known_as, set_aside)
