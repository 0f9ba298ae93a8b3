"""How much of a round has come back."""

from dataclasses import dataclass, field
from itertools import islice

import pandas as pd

from relook.core.dataset.changes import Changes
from relook.core.errors import counted, listed
from relook.core.rounds import owed
from relook.core.store.rounds import Round

MOST_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class Upload:
    """What some files bring to a round."""

    new_votes: int = 0
    replaced: int = 0  # of the new votes, those that change the annotator's earlier answer
    outdated: int = 0  # answers that are left out, as their annotators have since replaced them
    conflicting: int = 0  # answers that they give in more than one way
    unknown: list[str] = field(default_factory=list)  # ids that the round does not have
    changes: Changes = field(default_factory=Changes)  # to the dataset

    def lines(self) -> list[str]:
        """All but the count of new votes."""
        lines = {
            f"They replace {counted(self.replaced, 'earlier answer')} of the same annotators.": (
                self.replaced
            ),
            f"Given in more than one way, of which the last counts: "
            f"{counted(self.conflicting, 'answer')}.": self.conflicting,
            f"Left out, as since corrected: {counted(self.outdated, 'old answer')}.": self.outdated,
            f"Left out, as unknown to this round ({len(self.unknown):,}): "
            f"{listed(self.unknown, MOST_LISTED)}": self.unknown,
        }
        return [line for line, applies in lines.items() if applies]


@dataclass(frozen=True)
class Receipt(Upload):
    """With the counts of the whole round so far. The lists hold the user's ids."""

    round: int
    sent: int
    returned: int  # posts with a vote
    votes: int
    wanted: int
    skipped: list[str]  # came back with no vote
    missing: list[str]  # have not come back
    owed: dict[str, int]  # by post that is short, the votes that it lacks
    owed_by: dict[str, int]  # by annotator, the short posts that have no vote of theirs
    needed: int  # annotators, for the post that wants the most

    @classmethod
    def of(cls, round_: Round, upload: Upload | None = None) -> Receipt:
        items, people = round_.items, owed.by_annotator(round_)
        bare, lacking = items[items.votes == 0], round_.owed.set_axis(items.key)
        return cls(
            round=round_.number,
            sent=len(items),
            returned=len(items) - len(bare),
            votes=int(items.votes.sum()),
            wanted=int(items.wanted.sum()),
            skipped=bare.key[bare.skips > 0].tolist(),
            missing=bare.key[bare.skips == 0].tolist(),
            owed=lacking[lacking > 0].to_dict(),
            owed_by=people.set_index("annotator").owed.to_dict(),
            needed=int(items.wanted.to_numpy().max(initial=0)),
            **vars(upload or Upload()),
        )

    @property
    def annotators(self) -> list[str]:
        return list(self.owed_by)

    @property
    def votes_owed(self) -> int:
        return sum(self.owed.values())

    @property
    def is_short_handed(self) -> bool:
        return 0 < len(self.owed_by) < self.needed

    @property
    def headline(self) -> str:
        return f"Round {self.round}: {counted(self.new_votes, 'new vote')}."

    @property
    def progress(self) -> str:
        useful = self.wanted - self.votes_owed
        words = (
            f"{useful:,} of {counted(self.wanted, 'vote')} on {counted(self.sent, 'post')} are in"
        )
        if self.owed and self.votes:
            words += f", and {self.votes_owed:,} are owed on {counted(len(self.owed), 'post')}"
            if self.returned < self.sent:
                words += f" ({self.sent - self.returned:,} with no vote yet)"
        words += "."
        if surplus := self.votes - useful:
            words += f" Another {surplus:,} went to posts that had enough."
        if self.is_short_handed:
            words += f" It takes {self.needed} annotators, and {len(self.owed_by)} answered."
        return words

    def __str__(self) -> str:
        debts = sorted(self.owed_by.items(), key=lambda pair: -pair[1])
        lists = {
            "Annotators": listed(self.annotators, MOST_LISTED),
            "Posts that each owes": _amounts({name: n for name, n in debts if n}),
            "Votes that each post lacks": _amounts(self.owed),
            "Skipped": listed(self.skipped, MOST_LISTED),
        }
        lines = [f"{title}: {words}" for title, words in lists.items() if words]
        return "\n".join([self.headline, *self.lines(), self.progress, *lines])


def overview(every: list[Round]) -> pd.DataFrame:
    def row(one: Round) -> tuple[float | str, ...]:
        own, status = Receipt.of(one), "open" if one.is_open else "closed"
        posts = own.sent, own.returned, len(own.skipped), len(own.missing)
        planned = int(one.settings.blind), round(one.items.expected.sum(), 1)
        return one.number, status, *posts, own.wanted, own.votes, own.votes_owed, *planned

    columns = ["round", "status", "sent", "returned", "skipped", "missing", "votes_wanted", "votes"]
    columns += ["votes_owed", "blind", "expected_corrections"]
    return pd.DataFrame(map(row, every), columns=columns)


def terms(round_: Round) -> str:
    """Whether it is open and blind, and what its plan expected."""
    state = "Open" if round_.is_open else "Closed" if round_.owed.any() else "Complete"
    sight = "blind" if round_.settings.blind else "not blind: annotators see the old labels"
    expected = counted(round(round_.items.expected.sum()), "correction")
    expected += " from the posts that have gone out" * round_.settings.stop_early
    return f"{state}, and {sight}. Its plan expected about {expected}."


def _amounts(by_name: dict[str, int]) -> str:
    shown = [f"{listed([name])} {n:,}" for name, n in islice(by_name.items(), MOST_LISTED)]
    rest = len(by_name) - len(shown)
    return ", ".join(shown) + f" and {rest:,} more" * bool(rest)
