"""Which column plays which role."""

from dataclasses import asdict, dataclass, replace

from relook.core.errors import RelookError, listed
from relook.core.importing.table import Table

ROLES = ("id", "text", "label", "annotator", "implication", "split", "context", "target")


@dataclass(frozen=True)
class Columns:
    id: str | None = None
    text: str | None = None
    label: str | None = None
    annotator: str | None = None
    implication: str | None = None
    split: str | None = None
    context: str | None = None
    target: str | None = None


def resolve(table: Table, chosen: Columns) -> Columns:
    """Check the user's choices, and fill in the columns that are named after their role."""
    names = list(table.cells.columns)
    named = {role: name for role, name in asdict(chosen).items() if name}
    for role, name in named.items():
        if name not in names:
            raise RelookError(
                f"{table.name} has no column {name!r} for --{role}. It has {listed(names)}."
            )
    obvious = {r: r for r in ROLES if r in names and r not in named and r not in named.values()}
    columns = replace(chosen, **obvious)
    if not columns.text:
        raise RelookError(f"Name the text column of {table.name} with --text: {listed(names)}.")
    return columns
