"""What a lead says of somebody in a shared round: who they are, and whether they count."""

from relook.core.answering import counting
from relook.core.answering.tally import Tally, voter
from relook.core.errors import RelookError, listed
from relook.core.rounds import people
from relook.core.store import datasets, entries, locks
from relook.core.store.entries import SharedRound


def describe(
    shared: SharedRound, person: str, known_as: str | None, set_aside: bool | None
) -> None:
    """What is None stays as it was. It holds for the answers that they have given too."""
    with locks.holding(shared.dataset.workspace, locks.BATCHES):
        tally, present = Tally.of(shared), entries.marks(shared).people
        others = [one for one in present if one.casefold() != person.casefold()]
        person = next((one for one in present if one not in others), person)
        if person not in present and (set_aside or not known_as):
            raise RelookError(f"{person!r} has not come to this round. There is {listed(present)}.")
        before = tally.known_as.get(person.casefold(), ""), tally.voter(person) in tally.set_aside
        if known_as and known_as != before[0]:
            _check_name(tally, person, known_as, others)
        now = (
            before[0] if known_as is None else known_as,
            before[1] if set_aside is None else set_aside,
        )
        person = datasets.checked_name(person, "A person's")
        if now != before:
            counting.count_again(tally, person, *now)
    if shared.closed or (now != before and tally.entries.batch_id.any()):
        counting.count_now(shared)


def _check_name(tally: Tally, person: str, name: str, others: list[str]) -> None:
    known = people.of_dataset(tally.round.dataset)
    # Somebody who only shares an annotator's name needs a new one.
    if {voter(name), voter(person)}.isdisjoint(map(voter, known)):
        raise RelookError(f"The dataset has no annotator {name!r}. It has {listed(sorted(known))}.")
    datasets.checked_name(name, "An annotator's")
    if taken := [one for one in others if tally.voter(one) == voter(name)]:
        raise RelookError(f"{taken[0]!r} answers as {name!r} already. Each needs their own name.")
