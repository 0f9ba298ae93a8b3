"""Making votes of a shared round's answers."""

from dataclasses import asdict, replace

import pandas as pd

from relook.core.answering.tally import Tally
from relook.core.choices import BatchKind
from relook.core.dataset.round_settings import Role
from relook.core.rounds import answers, people
from relook.core.store import batches, entries, locks, rounds
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.entries import Count, SharedRound
from relook.core.store.rounds import Round

AUTHOR = "answered in the dashboard"
REPLACES = (
    "It takes the place of an earlier batch, as somebody was renamed, set aside or taken back."
)


def count_in(shared: SharedRound) -> bool:
    """Returns whether anything was waiting."""
    if is_due := entries.has_uncounted(shared):
        count_now(shared)
    return is_due


def count_now(shared: SharedRound) -> None:
    """Also where nothing waits, since it stores which votes an early stop has spared."""
    with locks.holding(shared.dataset.workspace, locks.BATCHES):
        tally, round_ = Tally.of(shared), rounds.find(shared.dataset, shared.number)
        count = _count(tally, round_)
        spared = tally.spared[tally.items.role != Role.RESERVE]
        answers.store_rewrites(round_, count.rewrites, entries.count_in(shared, count, spared))


def count_again(tally: Tally, person: str, known_as: str, set_aside: bool) -> None:
    """Store what a lead says of somebody, and replace each batch that has answers of theirs.

    Hold the lock on batches meanwhile.
    """
    shared, log = tally.round, tally.log
    said = pd.DataFrame([(person, known_as, set_aside)], columns=entries.PERSON_COLUMNS)
    log = replace(log, people=pd.concat([log.people[log.people.person != person], said]))
    theirs = log.entries[tally.voters(log.entries.person) == tally.voter(person)]
    round_, counts = rounds.find(shared.dataset, shared.number), []
    for old in batches.all_batches(shared.dataset):
        if old.id in theirs.batch_id.values:
            own = log.entries[log.entries.batch_id == old.id].assign(batch_id=0)
            counts.append(_count(Tally(shared, replace(log, entries=own)), round_, old))
    passed_over = theirs.id[theirs.batch_id == entries.NO_BATCH]
    stored = entries.describe(shared, said, passed_over, counts)
    for count, batch_id in zip(counts, stored, strict=True):
        answers.store_rewrites(round_, count.rewrites, batch_id)


def _count(tally: Tally, round_: Round, replaced: Batch | None = None) -> Count:
    given = tally.uncounted
    votes = tally.as_votes(given)
    votes["annotator"] = _spelled(tally, votes)
    report = {"rows": len(given)} | answers.amounts(round_, votes)
    batch = Batch(BatchKind.ANSWERS, "", AUTHOR, {"entered": True}, report, [], round_.number)
    waiting = tally.entries[tally.entries.batch_id == 0]
    # What has never been a vote is to be news when its author is taken back.
    is_passed_over = waiting.voter.isin(tally.set_aside) & (not replaced)
    if replaced:
        reading = {"in_place_of": replaced.id} | replaced.reading
        report = report | {"remarks": [REPLACES]}
        batch = replace(batch, reading=reading, report=report, undone=replaced.undone)
    elif len(votes):
        changes = answers.changes(round_, votes, entered=True)
        batch = replace(batch, report=asdict(changes) | report)
    written = given[given.implication != ""].merge(
        votes[["post_id", "given", "annotator"]].drop_duplicates(),
        left_on=["post_id", "person"],
        right_on=["post_id", "given"],
    )
    ids = waiting.id[~is_passed_over], waiting.id[is_passed_over]
    return Count(batch, votes, answers.rewrites(round_, written), *ids, replaced)


def count_all(dataset: Dataset, number: int | None = None) -> None:
    """Before anything that is to hold every answer given so far."""
    for shared in entries.shared_rounds(dataset):
        if number in (None, shared.number):
            count_in(shared)


def end_if_complete(tally: Tally) -> bool:
    """It also counts in what a browser that was offline sends after the end.

    Returns whether the tally is now out of date.
    """
    if (shared := tally.round).closed:
        return count_in(shared)
    if is_complete := tally.is_complete:
        rounds.close(rounds.find(shared.dataset, shared.number))
        count_now(shared)
    return is_complete


def uncounted(dataset: Dataset) -> dict[int, int]:
    """By the number of each shared round, its answers that are not yet votes."""
    every = entries.shared_rounds(dataset)
    waiting = (one for one in every if entries.has_uncounted(one))
    return {one.number: len(Tally.of(one).uncounted) for one in waiting}


def _spelled(tally: Tally, votes: pd.DataFrame) -> pd.Series:
    """As the dataset spells each name, or else as it was first given."""
    names = [*votes.annotator.unique()[::-1], *sorted(people.of_dataset(tally.round.dataset))]
    spellings = {name.casefold(): name for name in names}
    return votes.annotator.map(lambda name: spellings[name.casefold()]).astype("str")
