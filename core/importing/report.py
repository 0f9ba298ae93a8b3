"""What an import did with every row."""

from dataclasses import dataclass, field

from relook.core.errors import counted

PLACES_KEPT = 1000


@dataclass(frozen=True)
class Note:
    """Rows that were merged, left out or read in a way worth knowing about."""

    reason: str
    count: int
    places: list[str]  # the first thousand, such as "votes.csv line 12"

    def __str__(self) -> str:
        more = f" and {self.count - 5:,} more" if self.count > 5 else ""
        where = f" ({', '.join(self.places[:5])}{more})" if self.places else ""
        return f"{counted(self.count, 'row')}: {self.reason}{where}"


@dataclass
class Report:
    rows: int = 0
    posts: int = 0
    votes: int = 0
    implications: int = 0
    new_posts: int = 0
    new_votes: int = 0
    new_implications: int = 0
    notes: list[Note] = field(default_factory=list)

    def __str__(self) -> str:
        held = self.posts, self.votes, self.implications
        new = self.new_posts, self.new_votes, self.new_implications
        lines = [f"{counted(self.rows, 'row')} gave {_amounts(*held)}."]
        if new != held:
            lines.append(f"New to the dataset: {_amounts(*new) if any(new) else 'nothing'}.")
        return "\n".join(lines + [f"- {note}" for note in self.notes])


def _amounts(posts: int, votes: int, implications: int) -> str:
    return (
        f"{counted(posts, 'post')}, {counted(votes, 'vote')} "
        f"and {counted(implications, 'implication')}"
    )
