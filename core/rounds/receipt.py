"""How much of a round has come back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from relook.core.dataset.changes import Changes
from relook.core.errors import counted, listed
from relook.core.store.rounds import Round


@dataclass(frozen=True)
class Receipt:
    """The counts are of the whole round so far, and the lists hold the user's ids."""

    round: int
    new_votes: int
    sent: int
    returned: int  # posts with a vote
    votes: int
    wanted: int
    skipped: list[str]  # came back with no vote
    missing: list[str]  # have not come back
    unknown: list[str]  # are in these files, but not in the round
    annotators: list[str]
    replaced: int = 0  # earlier answers that these files changed
    changes: Changes = field(default_factory=Changes)  # that these files make to the dataset

    @classmethod
    def of(cls, round_: Round, new_votes: int = 0, unknown: Sequence[str] = ()) -> Receipt:
        items = round_.items
        bare = items[items.votes == 0]
        counts = len(items), len(items) - len(bare), int(items.votes.sum()), int(items.wanted.sum())
        lists = bare.key[bare.skips > 0].tolist(), bare.key[bare.skips == 0].tolist(), list(unknown)
        return cls(round_.number, new_votes, *counts, *lists, sorted(round_.answers.given.unique()))

    @property
    def progress(self) -> str:
        return (
            f"{counted(self.sent, 'post')} sent: {self.returned:,} returned, {len(self.skipped):,} "
            f"skipped, {len(self.missing):,} missing. {self.votes:,} of "
            f"{counted(self.wanted, 'vote')} are in."
        )

    def __str__(self) -> str:
        lists = {"Annotators": self.annotators, "Skipped": self.skipped, "Missing": self.missing}
        lists[f"Left out, as unknown to this round ({len(self.unknown):,})"] = self.unknown
        lines = [f"{title}: {listed(keys, 10)}" for title, keys in lists.items() if keys]
        head = f"Round {self.round}: {counted(self.new_votes, 'new vote')}."
        if self.replaced:
            head += (
                f" They replace {counted(self.replaced, 'earlier answer')} of the same annotators."
            )
        return "\n".join([head, self.progress, *lines])


def overview(every: list[Round]) -> pd.DataFrame:
    def row(one: Round) -> tuple[int | str, ...]:
        own, status = Receipt.of(one), "open" if one.is_open else "closed"
        posts = own.sent, own.returned, len(own.skipped), len(own.missing)
        return one.number, status, *posts, own.wanted, own.votes

    columns = ["round", "status", "sent", "returned", "skipped", "missing", "votes_wanted", "votes"]
    return pd.DataFrame(map(row, every), columns=columns)
