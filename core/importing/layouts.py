"""The files that Relook knows by their columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from relook.core.errors import RelookError
from relook.core.importing import published, tools
from relook.core.importing.cells import key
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


TURNS = {"text": "user", "context": "prev_agent,prev_user,agent"}
SBIC = {
    "text": "post",
    "label": "offensiveYN",
    "implication": "targetStereotype",
    "target": "targetMinority",
}
OFFENSIVE = {"0.5..": "offensive", "..0.5": "not_offensive"}
LEWIDI = {"votes": "annotations", "annotator": "annotators"}
SEVERITY = {f"is_abuse.{n}": "abusive" if n < 0 else "not_abusive" for n in range(-3, 2)}
HATECHECK = {"id": "case_id", "text": "test_case"}

LAYOUTS = (
    Layout(
        "LeWiDi ConvAbuse",
        r"id text annotations annotators split hardlabel otherinfo\.bot",
        LEWIDI | TURNS,
        {"..-1": "abusive", "0..": "not_abusive"},
        reshape=published.lewidi_dialogues,
    ),
    Layout(
        "LeWiDi", "id text annotations annotators split hardlabel", LEWIDI, reshape=published.lewidi
    ),
    Layout("SBIC", "post offensiveyn targetstereotype targetminority workerid", SBIC, OFFENSIVE),
    Layout("SBIC, aggregated", "post offensiveyn targetstereotype targetminority", SBIC, OFFENSIVE),
    Layout("Latent Hatred, stage 2", "post implicitclass extraimplicitclass", {"label": "none"}),
    # Its annotator wrote the post and cast no vote.
    Layout("DynaHate", r"acl\.id text label round", {"id": "acl.id", "annotator": "none"}),
    Layout(
        "HateCheck's votes",
        "caseid testcase labelgold label1 label10",
        HATECHECK | {"votes": ",".join(f"label_{n}" for n in range(1, 11))},
    ),
    Layout("HateCheck", "caseid testcase labelgold", HATECHECK | {"label": "label_gold"}),
    Layout(
        "ConvAbuse",
        r"annotatorid prevagent prevuser agent user isabuse\.1",
        TURNS | {"counts": ",".join(SEVERITY)},
        SEVERITY,
    ),
    Layout(
        "Label Studio",
        r"annotations data\..+",
        void={"was_cancelled": "true"},
        reshape=tools.label_studio,
        is_tool=True,
    ),
    Layout(
        "Label Studio, flat",
        "annotationid annotator leadtime|createdat",
        void={"was_cancelled": "true"},
        reshape=tools.label_studio_flat,
        mixes_answers=True,
        is_tool=True,
    ),
    Layout(
        "Argilla",
        r"responses\..+|.+\.responses id",
        void={"response_status": "(?!submitted).+"},
        reshape=tools.argilla,
        is_tool=True,
    ),
    Layout(
        "Prodigy",
        r"answer taskhash|inputhash|sessionid|accept|meta\.postid text",
        void={"ignored": "true"},
        reshape=tools.prodigy,
        is_tool=True,
    ),
    Layout(
        "MTurk",
        r"workerid input\..+ answer\..+",
        {"annotator": "WorkerId"},
        void={"AssignmentStatus": "rejected", "Reject": ".+"},
        reshape=tools.mturk,
        is_tool=True,
    ),
    Layout(
        "doccano",
        "id text label Comments",
        is_tool=True,
        annotator_per_file=True,
        label_separator="#",
    ),
)
PLAIN = Layout("a plain table")
WRAPPER = re.compile(r"^(data|fields|meta|metadata|Input)\.")


def recognise(table: Table) -> tuple[Layout, Table]:
    """The table's layout, and the table reshaped for it."""
    keys = [form for name in table.cells.columns for form in (name, key(name))]
    for layout in LAYOUTS:
        if all(any(re.fullmatch(p, k) for k in keys) for p in layout.signature.split()):
            try:
                table = layout.reshape(table)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise RelookError(
                    f"{table.title} looks like a file from {layout.name}, but its records are "
                    f"not laid out like one ({error!r}). Export it again, unedited."
                ) from error
            return layout, _unwrapped(table) if layout.is_tool else table
    return PLAIN, tools.nested_votes(table)


def _unwrapped(table: Table) -> Table:
    """Give the user's columns their own names back, wherever those are free."""
    names = list(table.cells.columns)
    for position, name in enumerate(names):
        if (bare := WRAPPER.sub("", name)) not in names:
            names[position] = bare
    return replace(table, cells=table.cells.set_axis(names, axis=1))
