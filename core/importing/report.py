"""What an import did with every row."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from relook.core.dataset.changes import Changes
from relook.core.errors import RelookError, counted
from relook.core.importing.refusals import new_labels_refusal
from relook.core.importing.table import Table


@dataclass(frozen=True)
class Note:
    """Rows of one file that were merged, left out or read in a way worth knowing about."""

    reason: str
    file: str
    unit: str
    lines: list[int]

    @property
    def where(self) -> str:
        runs = [
            [line for _, line in run]
            for _, run in groupby(enumerate(self.lines[:5000]), lambda pair: pair[1] - pair[0])
        ]
        spans = [f"{run[0]}" if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs[:6]]
        more = ", …" if len(runs) > 6 or len(self.lines) > 5000 else ""
        return f"{self.file} {self.unit}{'s' * (len(self.lines) > 1)} {', '.join(spans)}{more}"

    def __str__(self) -> str:
        return f"{counted(len(self.lines), 'row')}: {self.reason} ({self.where})"


@dataclass
class Report(Changes):
    rows: int = 0
    posts: int = 0
    votes: int = 0
    implications: int = 0
    labels: dict[str, int] = field(default_factory=dict)  # votes for each
    remarks: list[str] = field(default_factory=list)  # how each file was read, and the like
    notes: list[Note] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    unexpected_labels: dict[str, str] = field(default_factory=dict)  # where each first occurs

    second_opinion: str = ""  # its name, if that is what the batch is

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Report:
        return replace(cls(**stored), notes=[Note(**note) for note in stored.get("notes", [])])

    def note(self, table: Table, lines: Iterable[int], reason: str) -> None:
        if numbers := sorted({int(line) for line in lines}):
            self.notes.append(Note(reason, table.title, table.unit, numbers))

    @property
    def refusal(self) -> RelookError | None:
        """What only a preview gets past."""
        return new_labels_refusal(self.unexpected_labels) if self.unexpected_labels else None

    @property
    def headline(self) -> str:
        news = f"New to the dataset: {self.effects}."
        if self.second_opinion:
            return f"It is the second opinion “{self.second_opinion}”, and changes no label."
        if not self.rows:
            return news
        words = (
            f"{counted(self.rows, 'row')} gave {counted(self.posts, 'post')}, "
            f"{counted(self.votes, 'vote')} and {counted(self.implications, 'implication')}."
        )
        is_all_new = self.new_posts == self.posts and self.new_labels == [*self.labels]
        return words if is_all_new and not self.known_texts else f"{words} {news}"

    @property
    def tally(self) -> str:
        votes = ", ".join(f"{count:,} for {label}" for label, count in self.labels.items())
        return votes and f"Votes: {votes}"

    @property
    def details(self) -> str:
        return "\n".join(f"- {entry}" for entry in (*self.remarks, *self.notes))

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.tally, self.details]))
