"""Which column plays which role: the user's word, then the layout's, then an obvious name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import ticks
from relook.core.importing.cells import key
from relook.core.importing.options import LABEL_ROLES, LIST_ROLES, ROLES, Options
from relook.core.importing.table import Table

# As keys. A column named after the role itself outranks the rest.
NAMES = {
    "id": "id postid textid itemid tweetid commentid messageid exampleid",
    "text": "text post tweet comment content sentence message body posttext tweettext commenttext",
    "label": "label labels class annotation vote goldlabel choice sentiment rating category",
    "annotator": "annotator annotatorid annotatorname worker workerid rater raterid coder "
    "labeler labeller labeledby labelledby annotatedby",
    "implication": "implication implications impliedstatement stereotype",
    "target": "target targetgroup",
    "context": "context",
    "split": "split partition",
}
QUESTION = re.compile(r"(?i)^answer\.")


@dataclass
class Columns:
    table: Table
    roles: dict[str, list[str]] = field(default_factory=dict)
    doubts: dict[str, RelookError] = field(default_factory=dict)  # by role; the user settles them
    missing: list[tuple[str, str]] = field(default_factory=list)  # roles and the names asked for

    def __getitem__(self, role: str) -> list[str]:
        return self.roles.get(role, [])

    def __str__(self) -> str:
        return ", ".join(
            f"{role.replace('_', ' ')} = {' + '.join(self[role])}" for role in ROLES if self[role]
        )

    @cached_property
    def groups(self) -> dict[str, dict[str, str]]:
        """The prefixes that can stand for a label column, as `ticks.by_prefix` gives them."""
        groups = ticks.by_prefix(self.table.cells.columns)
        return {prefix: one for prefix, one in groups.items() if prefix not in self.table.cells}

    @property
    def tick_groups(self) -> list[str]:
        cells = self.table.cells.head(100)
        ticking = {name for name in cells if ticks.are_ticks(cells[name])}
        return [prefix for prefix, names in self.groups.items() if ticking.issuperset(names)]

    @property
    def free(self) -> list[str]:
        taken = {name for names in self.roles.values() for name in names}
        taken.update(*(self.groups.get(name, ()) for name in self["label"]))
        return [name for name in self.table.cells.columns if name not in taken]

    @property
    def of_labels(self) -> list[str]:
        return [name for role in LABEL_ROLES for name in self[role]]

    def named(self, *patterns: str) -> list[str]:
        return [name for name in self.free if re.fullmatch("|".join(patterns), key(name))]

    def assign(self, role: str, value: str | Sequence[str]) -> None:
        """Give a role the columns that the user or a layout names."""
        names = list(self.table.cells.columns)
        if value == "none" and "none" not in names:
            value = []
        elif isinstance(value, str):
            is_list = role in (*LIST_ROLES, "annotator") and value not in names
            value = value.split(",") if is_list else [value]
        self.roles[role] = []
        for wanted in value:
            if not (name := self.find(role, wanted)):
                self.missing.append((role, wanted))
            elif name not in self[role]:
                self.roles[role].append(name)

    def find(self, role: str, wanted: str) -> str | None:
        """A tool's fields and questions may be named with or without their prefix."""
        names = [*self.table.cells.columns, *(self.groups if role == "label" else ())]
        keys = {key(wanted), key(re.sub(r"(?i)^(data|input|fields|meta|metadata)\.", "", wanted))}
        exact = [f"answer.{wanted}", wanted] if role == "label" else [wanted]
        matches = [name for name in exact if name in self.table.cells]
        matches += [name for name in names if {key(name), key(question_name(name))} & keys]
        return next(iter(matches), None)

    def guess(self, role: str) -> None:
        """Give a role that is still open the column with an obvious name."""
        if role in self.roles:
            return
        filled = [n for n in self.named(*NAMES[role].split()) if (self.table.cells[n] != "").any()]
        candidates = self.named(role) or filled
        if role == "implication":
            self.roles[role] = candidates + self.named(r"implication\d+")
            return
        # A header that names a column twice has had the second one numbered.
        candidates += self.named(rf"{re.escape(key(candidates[0]))}\(\d+\)") if candidates else []
        self.roles[role] = candidates[:1]
        if len(candidates) > 1:
            self.doubt_among(role, candidates)

    def doubt_among(self, role: str, names: list[str]) -> None:
        self.doubts[role] = RelookError(
            f"The {role} could be {listed(names)}.", Cure(f"Choose the {role}", role, "COL")
        )


def header_keys(*every: Options) -> set[str]:
    """Names by which to know a header row."""
    keys = set(" ".join(NAMES.values()).split())
    for value in (names for options in every for names in options.columns.values()):
        keys.update(map(key, [value, *value.split(",")] if isinstance(value, str) else value))
    return keys | {key(name) for options in every for name in options.ordered}


def question_name(column: str) -> str:
    return QUESTION.sub("", column)
