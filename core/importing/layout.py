"""What Relook knows of a kind of file."""

from collections.abc import Callable
from dataclasses import dataclass, field

from relook.core.importing.table import Table


@dataclass(frozen=True)
class Layout:
    name: str
    signature: str = ""  # patterns, between spaces, that must each match a column or its key
    columns: dict[str, str] = field(default_factory=dict)  # by role; "none" turns a role off
    mapping: dict[str, str] = field(default_factory=dict)
    void: dict[str, str] = field(default_factory=dict)  # by column: a pattern that means no vote
    reshape: Callable[[Table], Table] = lambda table: table
    is_tool: bool = False  # then post_id outranks id, and `answer.` columns are questions
    mixes_answers: bool = False  # in among the task's own fields, with nothing to mark them
    annotator_per_file: bool = False
    label_separator: str = ""  # between several labels in one cell
