"""Making votes of a shared round's answers."""

from dataclasses import asdict

import pandas as pd

from relook.core.answering.tally import Tally
from relook.core.choices import BatchKind
from relook.core.dataset.round_settings import Role
from relook.core.errors import RelookError
from relook.core.rounds import answers, people
from relook.core.store import datasets, entries, locks, rounds
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.entries import SharedRound

AUTHOR = "answered in the dashboard"


def count_in(shared: SharedRound) -> None:
    """As one batch, so that a tie keeps the label from before all of them."""
    if not entries.has_uncounted(shared):
        return
    with locks.holding(shared.dataset.workspace, locks.BATCHES):
        tally = Tally(shared, entries.read(shared))
        round_, given = rounds.find(shared.dataset, shared.number), tally.uncounted
        votes = tally.as_votes(given)
        votes["annotator"] = _spelled(tally, votes)
        votes = votes.drop(columns="voter")
        report = asdict(answers.changes(round_, votes)) if len(votes) else {}
        report |= {"rows": len(given)} | answers.amounts(round_, votes)
        batch = Batch(BatchKind.ANSWERS, "", AUTHOR, {}, report, [], shared.number)
        every = tally.log.entries
        waiting = every.id[(every.batch_id == 0) & (every.withdrawn == 0)].tolist()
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


def end_if_complete(shared: SharedRound) -> None:
    """It also counts in what a browser that was offline sends after the end."""
    if not shared.closed:
        if not Tally(shared, entries.read(shared)).is_complete:
            return
        rounds.close(rounds.find(shared.dataset, shared.number))
    count_in(shared)


def describe(
    shared: SharedRound, person: str, known_as: str | None, set_aside: bool | None
) -> None:
    """What is None stays as it was. It holds for the answers that they have given too."""
    with locks.holding(shared.dataset.workspace, locks.BATCHES):
        tally = Tally(shared, entries.read(shared))
        log = tally.log
        present = {*log.entries.person, *log.hands.person, *log.people.person}
        person = next(
            (one for one in sorted(present) if one.casefold() == person.casefold()), person
        )
        before = tally.known_as.get(person, ""), tally.voter(person) in tally.set_aside
        name = before[0] if known_as is None else known_as and datasets.checked_name(known_as, "A")
        now = name, before[1] if set_aside is None else set_aside
        others = {tally.voter(one): one for one in present if one.casefold() != person.casefold()}
        if other := others.get(tally.voter(name) if name else ""):
            raise RelookError(f"{other!r} answers as {name!r} already. Each needs their own name.")
        if now != before:
            entries.describe(shared, datasets.checked_name(person, "A person's"), *now)
    if shared.closed:
        count_in(shared)


def _spelled(tally: Tally, votes: pd.DataFrame) -> pd.Series:
    """As the dataset spells each name, or else as it was first given."""
    names = [*votes.annotator.unique()[::-1], *sorted(people.of_dataset(tally.round.dataset))]
    spellings = {name.casefold(): name for name in names}
    return votes.annotator.map(lambda name: spellings[name.casefold()]).astype("str")
