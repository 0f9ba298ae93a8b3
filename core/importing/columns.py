"""Which column plays which role: the user's word, then the layout's, then an obvious name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from relook.core.errors import listed
from relook.core.importing.cells import key
from relook.core.importing.layouts import Layout
from relook.core.importing.options import LABEL_ROLES, LIST_ROLES, ROLES, Options
from relook.core.importing.table import Table

# As keys. A column named after the role itself outranks the rest.
NAMES = {
    "id": "id postid textid itemid tweetid commentid messageid exampleid",
    "text": "text post tweet comment content sentence message body posttext tweettext commenttext",
    "label": "label labels class annotation vote choice sentiment rating category goldlabel",
    "annotator": "annotator annotatorid worker workerid rater raterid coder labeler labeller",
    "implication": "implication implications impliedstatement stereotype",
    "target": "target targetgroup",
    "context": "context",
    "split": "split partition",
}
VOTE_COLUMN = re.compile(r"(annotator|ann|rater|coder|worker|judge|vote)(\d+|[a-e])")
QUESTION = re.compile(r"(?i)^answer\.")
BOOKKEEPING = {"annotationid", "createdat", "updatedat", "leadtime", "wascancelled", "agreement"}


@dataclass
class Columns:
    table: Table
    roles: dict[str, list[str]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # guesses that the user has to settle
    missing: list[tuple[str, str]] = field(default_factory=list)  # roles and the names asked for
    unlabelled: str = ""  # the doubt, if it seems to have labels under another name

    def __getitem__(self, role: str) -> list[str]:
        return self.roles.get(role, [])

    @property
    def free(self) -> list[str]:
        taken = {name for names in self.roles.values() for name in names}
        return [name for name in self.table.cells.columns if name not in taken]

    def named(self, *keys: str) -> list[str]:
        return [name for name in self.free if key(name) in keys]

    def __str__(self) -> str:
        return ", ".join(f"{role} = {' + '.join(self[role])}" for role in ROLES if self[role])


def header_keys(options: Options) -> set[str]:
    """Names by which to know a header row."""
    chosen = (name for value in options.columns.values() for name in _parts(value))
    return {*" ".join(NAMES.values()).split(), *map(key, chosen)}


def propose(table: Table, layout: Layout, options: Options) -> Columns:
    columns = Columns(table)
    for role, value in options.columns.items():
        columns.roles[role] = _find(columns, role, value)
    own_labels = any(role in columns.roles for role in LABEL_ROLES)
    for role, value in layout.columns.items():
        # A layout's list of annotators belongs with its list of votes.
        goes_with_labels = role in LABEL_ROLES or (
            role == "annotator" and "votes" in layout.columns
        )
        keeps_votes = columns["votes"] == [layout.columns.get("votes")]
        if role not in columns.roles and not (own_labels and goes_with_labels and not keeps_votes):
            columns.roles[role] = _find(columns, role, value)

    if layout.is_tool and "id" not in columns.roles and (ours := columns.named("postid")):
        columns.roles["id"] = ours[:1]
    for role in ("id", "text", "annotator", "implication", "context", "split"):
        _guess(columns, role)
    if columns["implication"]:
        _guess(columns, "target")
    if not any(role in columns.roles for role in LABEL_ROLES):
        _guess_labels(columns, layout)
    if "id" not in options.columns and not layout.signature:
        _doubt_an_id_for_each_vote(columns)
    return columns


def _parts(value: str | Sequence[str]) -> list[str]:
    return [value, *value.split(",")] if isinstance(value, str) else list(value)


def _find(columns: Columns, role: str, value: str | Sequence[str]) -> list[str]:
    names = list(columns.table.cells.columns)
    if value == "none" and "none" not in names:
        return []
    if isinstance(value, str):
        value = value.split(",") if role in LIST_ROLES and value not in names else [value]
    found = []
    for wanted in value:
        keys = key(wanted), key(re.sub(r"(?i)^(data|input|fields|meta|metadata)\.", "", wanted))
        # A tool's question may be named with or without its prefix.
        matches = [name for name in names if name == wanted] or [
            name for name in names if {key(name), key(QUESTION.sub("", name))} & set(keys)
        ]
        questions = [n for n in names if role == "label" and n == f"answer.{wanted}"]
        if not matches:
            columns.missing.append((role, wanted))
        found += (questions or matches)[:1]
    return found


def _guess(columns: Columns, role: str) -> None:
    if role in columns.roles:
        return
    cells, keys = columns.table.cells, NAMES[role].split()
    found = columns.named(role) or [n for n in columns.named(*keys) if (cells[n] != "").any()]
    if role == "implication":
        found += [name for name in columns.free if re.fullmatch(r"implication\d+", key(name))]
    else:
        # A header that names a column twice has had the second one numbered.
        found += [
            n for n in columns.free if found and re.fullmatch(rf"{re.escape(found[0])} \(\d+\)", n)
        ]
    if len(found) > 1 and role != "implication":
        columns.doubts.append(f"The {role} could be {listed(found)}. Choose with --{role} COL.")
    columns.roles[role] = found if role == "implication" else found[:1]


def _guess_labels(columns: Columns, layout: Layout) -> None:
    cells = columns.table.cells
    if layout.is_tool and (questions := [n for n in columns.free if QUESTION.match(n)]):
        asked = [name for name in questions if (cells[name] != "").any()] or questions[:1]
        columns.roles["label"] = asked[:1]
        if len(asked) > 1:
            names = listed(QUESTION.sub("", name) for name in asked)
            columns.doubts.append(f"It has several questions: {names}. Choose with --label NAME.")
        return

    lists = [
        n for n in columns.named("votes", "annotations") if cells[n].str.contains(r"[\[,;|]").any()
    ]
    voters = [name for name in columns.free if VOTE_COLUMN.fullmatch(key(name))]
    votes = lists[:1] or (voters if len(voters) > 1 else [])
    given = columns.named("label")
    # Beside a label, they are votes only if that label sums them up.
    if votes and (not given or _share_values(cells[given[0]], cells[votes[0]])):
        columns.roles["votes"] = votes
        if lists and not columns["annotator"]:
            columns.roles["annotator"] = columns.named("annotators", "workers", "raters")[:1]
        return

    _guess(columns, "label")
    likely = [n for n in columns.free if key(n) not in BOOKKEEPING and _looks_like_labels(cells[n])]
    if columns["label"] or not likely:
        return
    if layout.is_tool and len(likely) == 1:
        columns.roles["label"] = likely
    else:
        columns.unlabelled = (
            f"No column is named like a label, but it could be {listed(likely)}. Choose with "
            "--label COL, or --votes COL,COL for a column per annotator, or --counts COL,COL for "
            "a column per label, or --label none for unlabelled posts."
        )


def _looks_like_labels(column: pd.Series) -> bool:
    values = column[column != ""]
    return 0 < values.nunique() <= 30 and values.str.len().max() <= 60


def _share_values(labels: pd.Series, votes: pd.Series) -> bool:
    words = {word for cell in votes.unique()[:1000] for word in re.findall(r"\w+", cell.casefold())}
    return any(
        word in words for cell in labels.unique() for word in re.findall(r"\w+", cell.casefold())
    )


def _doubt_an_id_for_each_vote(columns: Columns) -> None:
    if all(columns[role] for role in ("id", "text", "annotator", "label")):
        ids, texts, who = (
            columns.table.cells[columns[role][0]] for role in ("id", "text", "annotator")
        )
        shared = who.groupby(texts).transform("nunique") > 1 if ids.is_unique else None
        if shared is not None and shared.mean() > 0.8:
            columns.doubts.append(
                f"Its texts repeat but {ids.name!r} never does, so that may number the votes. Name "
                f"the post's id with --id COL, or match posts by their text with --id none."
            )
