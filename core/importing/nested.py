"""Votes that lie inside a post's cell: a list of objects, an object keyed by annotator, or an
object of parallel lists. And a post that is a list of tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.cells import as_list, as_object, as_text, key
from relook.core.importing.columns import NAMES
from relook.core.importing.options import LABEL_ROLES, Options
from relook.core.importing.reshaping import Record, remarked, reshaped
from relook.core.importing.table import Table

USUAL = ("annotations", "votes", "labels")
VOTERS = (*NAMES["annotator"].split(), "user", "userid", "username", "who", "judge")
LABELS = (*NAMES["label"].split(), "value", "answer")
OBJECTS = r"\[\s*\{"


@dataclass(frozen=True)
class Named:
    """The columns that the user names, or else named for the dataset's latest such file."""

    text: str = ""
    annotator: str = ""
    votes: str = ""  # if it is a single column
    labels: Sequence[str] = ()  # for any of the roles that give votes

    @classmethod
    def by(cls, own: Options, *earlier: Options) -> Named:
        def first(*roles: str) -> tuple[str, list[str]]:
            for options in (own, *earlier[::-1]):
                for role in roles:
                    if names := options.named(role):
                        return role, names
            return "", []

        role, labels = first(*LABEL_ROLES)
        text, annotator = ("".join(first(one)[1][:1]) for one in ("text", "annotator"))
        votes = labels[0] if (role, len(labels)) == ("votes", 1) else ""
        ordered = [name for options in (own, *earlier) for name in options.ordered if not votes]
        return cls(text, annotator, votes, labels + ordered)


def reach(table: Table, named: Named) -> Table:
    table = _tokens_joined(table, named.text or "text")
    cells = table.cells
    for column in cells:
        fields = [n[len(column) + 1 :] for n in named.labels if n.startswith(f"{column}.")]
        is_named = fields or key(column) == key(named.votes)
        if is_named and cells[column].str.match(rf"{OBJECTS}|\{{").any():
            if named.votes:
                return _as_lists(table, column, fields, named)
            return _as_rows(table, column, named)
    lists = [name for name in cells if cells[name].str.match(OBJECTS).any()]
    found = [name for name in lists if key(name) in USUAL]
    has_labels = any(key(name) in (*LABELS, *map(key, named.labels)) for name in cells)
    if not (has_labels or "none" in named.labels):
        found += [name for name in lists if _has_votes(table, name)]
    return _as_rows(table, found[0], named) if found else table


def _as_rows(table: Table, column: str, named: Named) -> Table:
    """A row for each vote, so that any of its fields can be a question."""

    def rows(post: Record) -> Iterator[Record]:
        votes = _votes_in(post.pop(column))
        # The vote's label takes the name from the post's; any other clash goes the other way.
        own = {f"post.{k}" if k == "label" else k: v for k, v in post.items()}
        for vote in votes or [{}]:
            yield own | {name_of(field, own): value for field, value in vote.items()}

    def name_of(field: str, taken: Record) -> str:
        if (path := f"{column}.{field}") in (*named.labels, named.annotator):
            return path
        return f"vote.{field}" if field in taken else field

    return reshaped(table, rows)


def _as_lists(table: Table, column: str, chosen: list[str], named: Named) -> Table:
    """A list of labels under the name that the user gave, beside a list of their annotators."""
    fields = _fields(table.cells[column].unique())
    wanted = named.annotator.removeprefix(f"{column}.")
    voter = wanted if wanted in fields else _first(fields, VOTERS)
    others = [field for field in fields if field != voter]
    label = chosen[0] if chosen else others[0] if len(others) == 1 else _first(others, LABELS)
    if label not in fields:
        raise RelookError(
            f"{table.title}: the votes under {column!r} have the fields {listed(fields)}.",
            Cure("Name the one that holds the label", "votes", f"{column}.FIELD"),
        )
    names = {field: f"{column}.{field}" for field in fields}
    names[label] = names[label] if chosen else column
    if voter:
        names[voter] = named.annotator if voter == wanted else "annotator"

    def rows(post: Record) -> Iterator[Record]:
        votes = _votes_in(post.pop(column))
        own = {f"post.{k}" if k in names.values() else k: v for k, v in post.items()}
        yield own | {name: [vote.get(field) for vote in votes] for field, name in names.items()}

    return reshaped(table, rows)


def _votes_in(cell: str) -> list[Record]:
    def vote(value: Any) -> Record:
        return value if isinstance(value, dict) else {"label": value}

    if (whole := as_object(cell)) is None:
        return [vote(one) for one in as_list(cell) or []]
    if _first([*whole], LABELS + VOTERS):
        lists = [one if isinstance(one, list) else [one] for one in whole.values()]
        return [dict(zip(whole, values, strict=True)) for values in zip(*lists, strict=True)]
    # Parquet gives every post a field for every annotator.
    return [{"annotator": who} | vote(one) for who, one in whole.items() if one is not None]


def _fields(cells: Iterable[str]) -> list[str]:
    votes = (vote for cell in cells for vote in _votes_in(cell))
    return list(dict.fromkeys(field for vote in votes for field in vote))


def _has_votes(table: Table, column: str) -> bool:
    fields = _fields(cell for cell in table.cells[column].unique() if cell.startswith("["))
    return bool(_first(fields, VOTERS) and _first(fields, LABELS))


def _first(fields: list[str], keys: Sequence[str]) -> str:
    return next((field for wanted in keys for field in fields if key(field) == wanted), "")


def _tokens_joined(table: Table, wanted: str) -> Table:
    for name in (name for name in table.cells if key(name) == key(wanted)):
        texts = table.cells[name]
        if not (texts.str.match(r"\[|$").all() and texts.str.contains(r"""['"]\s*]$""").any()):
            continue
        lists = [as_list(cell or "[]") for cell in texts]
        if all(one is not None and not any(isinstance(t, dict) for t in one) for one in lists):
            joined = [" ".join(map(as_text, one or ())) for one in lists]
            table = replace(table, cells=table.cells.assign(**{name: joined}))
            table = remarked(table, f"the tokens in {name!r} are joined with spaces")
    return table
