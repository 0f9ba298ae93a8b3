"""What a user may say about a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from relook.core.choices import SeveralLabels, UnnamedVotes, choose
from relook.core.dataset.labels import label_key
from relook.core.errors import Cure, RelookError, listed

ROLES = (
    *("id", "text", "label", "votes", "counts", "annotator"),
    *("implication", "target", "context", "split", "question_column"),
)
LABEL_ROLES = ("label", "votes", "counts")
LIST_ROLES = ("votes", "counts", "implication", "context")


@dataclass(frozen=True)
class Options:
    # By role: a column, several, or "none" to leave a role empty. Other roles are guessed.
    columns: dict[str, str | Sequence[str]] = field(default_factory=dict)
    mapping: dict[str, str] = field(default_factory=dict)
    several_labels: str | None = None
    annotator_per_file: bool = False
    sheets: Sequence[str] = ()
    new_labels: bool = False
    unnamed_votes: str | None = None
    header_row: int | None = None  # 0 for a file that has none
    encoding: str | None = None
    ordered: dict[str, Sequence[str]] = field(default_factory=dict)  # by name: a scale, or none
    several: Sequence[str] = ()  # new questions that have several answers, whatever their cells
    order: Sequence[str] = ()  # of the questions that `label` and `ordered` name
    question: str | None = None  # which a file's lone column of answers is about
    merge_repeats: bool = False

    def __post_init__(self) -> None:
        if unknown := set(self.columns) - set(ROLES):
            raise RelookError(f"{listed(unknown)} is no role for a column. Use {listed(ROLES)}.")
        if sum(self.columns.get(role) not in (None, "none", []) for role in LABEL_ROLES) > 1:
            raise RelookError("Name columns for only one of label, votes and counts.")
        if self.several_labels:
            choose(SeveralLabels, self.several_labels)
        if self.unnamed_votes:
            choose(UnnamedVotes, self.unnamed_votes)
        if self.header_row is not None and not (
            type(self.header_row) is int and self.header_row >= 0
        ):
            raise RelookError(
                f"{self.header_row!r} is no row's number.",
                Cure("Count the header's row from 1", "header-row", "N"),
            )
        for name, scale in self.ordered.items():
            if scale and len(set(map(label_key, scale)) - {""}) < max(2, len(scale)):
                raise RelookError(
                    f"The scale of {name!r} needs two labels or more, each once, but it is "
                    f"{listed(scale)}.",
                    Cure("List them from the lowest", "ordered", f"{name}=LOW,...,HIGH"),
                )
        if self.question is not None and not self.question.strip():
            raise RelookError("A question needs a name.", Cure("Give one", "question", "NAME"))
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            raise RelookError(
                f"There is no encoding {self.encoding!r}.",
                Cure("Name one such as utf-8, cp1250 or shift-jis", "encoding", "NAME"),
            ) from None

    @property
    def adds_votes(self) -> bool:
        return self.unnamed_votes == UnnamedVotes.ADD

    @property
    def settles_labels(self) -> bool:
        """Whether it says which columns give votes, or that none does."""
        return any(role in self.columns for role in LABEL_ROLES)

    def named(self, role: str) -> list[str]:
        names = self.columns.get(role, [])
        return [names] if isinstance(names, str) else list(names)

    def __str__(self) -> str:
        parts = [
            f"{role.replace('_', ' ')} = {' + '.join(self.named(role)) or 'none'}"
            for role in self.columns
        ]
        parts += [f"{rule} → {label or 'no vote'}" for rule, label in self.mapping.items()]
        parts += [f"sheet {name}" for name in self.sheets]
        parts += [
            f"{name} ordered{' as ' * bool(scale)}{' < '.join(scale)}"
            for name, scale in self.ordered.items()
        ]
        parts += [f"{name} with several answers" for name in self.several]
        modes = {
            "question": self.question,
            "repeated rows": self.merge_repeats and "the last counts",
            "several labels": self.several_labels,
            "unnamed votes": self.unnamed_votes,
            "header row": "none" if self.header_row == 0 else self.header_row,
            "encoding": self.encoding,
        }
        parts += [f"{name}: {mode}" for name, mode in modes.items() if mode]
        return "; ".join(parts + ["one annotator for each file"] * self.annotator_per_file)
