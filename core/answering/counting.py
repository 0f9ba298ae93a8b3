"""Making votes of a shared round's answers."""

from dataclasses import asdict

import pandas as pd

from relook.core.answering.tally import Tally
from relook.core.choices import BatchKind
from relook.core.dataset.round_settings import Role
from relook.core.rounds import answers, people
from relook.core.store import entries, locks, rounds
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.entries import SharedRound

AUTHOR = "answered in the dashboard"


def count_in(shared: SharedRound) -> bool:
    """Returns whether anything was waiting."""
    if is_due := entries.has_uncounted(shared):
        _count(shared)
    return is_due


def _count(shared: SharedRound) -> None:
    """As one batch, so that a tie keeps the label from before all of them."""
    with locks.holding(shared.dataset.workspace, locks.BATCHES):
        tally = Tally.of(shared)
        round_, given = rounds.find(shared.dataset, shared.number), tally.uncounted
        votes = tally.as_votes(given)
        votes["annotator"] = _spelled(tally, votes)
        report = asdict(answers.changes(round_, votes)) if len(votes) else {}
        report |= {"rows": len(given)} | answers.amounts(round_, votes)
        batch = Batch(BatchKind.ANSWERS, "", AUTHOR, {}, report, [], shared.number)
        waiting = tally.entries.id[tally.entries.batch_id == 0].tolist()
        spared = tally.spared[tally.items.role != Role.RESERVE]
        batch_id = entries.count_in(shared, waiting, batch, votes, spared)
        written = given[given.implication != ""].merge(
            votes[["post_id", "given", "annotator"]].drop_duplicates(),
            left_on=["post_id", "person"],
            right_on=["post_id", "given"],
        )
        answers.rewrite_implications(round_, written, batch_id)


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
        _count(shared)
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
