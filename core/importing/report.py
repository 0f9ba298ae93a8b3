"""What an import did with every row."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from relook.core.choices import QuestionKind
from relook.core.dataset.changes import Changes
from relook.core.dataset.questions import NONE
from relook.core.errors import RelookError, counted
from relook.core.importing.refusals import new_labels_refusal, unclear_question
from relook.core.importing.table import Table

KINDS = {
    QuestionKind.CHOICE: "",
    QuestionKind.SEVERAL: " (several answers)",
    QuestionKind.ORDERED: " (ordered)",
}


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
    labels: dict[str, int] = field(default_factory=dict)  # votes for each, on the first question
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)  # kind, votes, labels
    advice: list[str] = field(default_factory=list)  # flags that may give a better import
    assumed: dict[str, str] = field(default_factory=dict)  # questions, by a column's other name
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
        if self.assumed and self.replaced_votes >= max(2, 0.02 * self.votes):
            return unclear_question(self.assumed, self.replaced_votes)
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
        is_all_new = self.new_posts == self.posts and len(self.new_labels) >= len(self.labels)
        return words if is_all_new and not self.known_texts else f"{words} {news}"

    def tallies(self, label: str = "{}") -> str:
        """A line for each question. `label` says how to write one."""
        lines = []
        for name, one in (self.questions or {"": {"labels": self.labels}}).items():
            title = f" on {label.format(name)}" * (len(self.questions) > 1)
            title += KINDS[one.get("kind", QuestionKind.CHOICE)]
            counts = [f"{n:,} for {label.format(x)}" for x, n in one["labels"].items()]
            counts += [f"{one['none']:,} for {NONE}"] if one.get("none") else []
            lines += [f"Votes{title}: {', '.join(counts)}"] if counts else []
        return "\n".join(lines)

    @property
    def details(self) -> str:
        return "\n".join(f"- {entry}" for entry in (*self.remarks, *self.notes, *self.advice))

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.tallies(), self.details]))
