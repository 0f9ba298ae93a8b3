"""Rounds, their items and their answers."""

import time
from dataclasses import asdict, dataclass

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.round_settings import Settings
from relook.core.errors import RelookError
from relook.core.store import datasets, sources
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert

ITEM_COLUMNS = ["role", "label", "wanted", "expected", "implication_id"]


@dataclass(frozen=True)
class Round:
    """items, by post_id in the order of sending: key, ITEM_COLUMNS, votes and skips
    answers: post_id, given, annotator, label
    """

    dataset: Dataset
    id: int
    number: int
    settings: Settings
    last_vote_id: int
    closed: bool
    items: pd.DataFrame
    answers: pd.DataFrame

    @property
    def is_open(self) -> bool:
        # A skip does not end the wait, since a half-filled sheet looks the same.
        return not self.closed and bool((self.items.votes < self.items.wanted).any())


def all_rounds(dataset: Dataset) -> list[Round]:
    with dataset.workspace.reading() as connection:
        return _read(connection, dataset)


def find(dataset: Dataset, number: int | None) -> Round:
    """The latest, unless one is named."""
    if not (found := all_rounds(dataset)):
        raise RelookError(f"{dataset.name!r} has no round yet. Plan one with `relook round plan`.")
    if number is not None and not 1 <= number <= len(found):
        raise RelookError(f"There is no round {number}. The latest is {len(found)}.")
    return found[(number or 0) - 1]


def posts_out(every: list[Round]) -> list[int]:
    return [post_id for one in every if one.is_open for post_id in one.items.index]


def create(dataset: Dataset, settings: Settings, items: pd.DataFrame) -> Round:
    with dataset.workspace.writing() as connection:
        earlier = _read(connection, dataset)
        if items.index.isin(posts_out(earlier)).any():
            raise RelookError("Another round took some of these posts meanwhile. Plan it again.")
        row = {"dataset_id": dataset.id, "number": len(earlier) + 1, "settings": asdict(settings)}
        theirs = datasets.posts_rows(t.votes, dataset.id, items.index).subquery()
        row["last_vote_id"] = connection.scalar(sa.select(sa.func.max(theirs.c.id))) or 0
        created = t.rounds.insert().values(**row, closed=False, created_at=time.time())
        round_id = connection.scalar(created.returning(t.rounds.c.id))
        rows = items[ITEM_COLUMNS].reset_index().assign(round_id=round_id, place=range(len(items)))
        insert(connection, t.round_items, rows)
        return _read(connection, dataset)[-1]


def close(round_: Round) -> None:
    with round_.dataset.workspace.writing() as connection:
        connection.execute(t.rounds.update().filter_by(id=round_.id).values(closed=True))


def add_answers(
    round_: Round, answers: pd.DataFrame, digest: str, files: list[sources.Fingerprint]
) -> int:
    """Store what is new or changed, its labels as votes too. Returns the number of those votes."""
    a, voter = t.round_answers.c, ["post_id", "given"]
    entry = {"dataset_id": round_.dataset.id, "digest": f"round {round_.number} {digest}"}
    with round_.dataset.workspace.writing() as connection:
        # Otherwise an older file imported again would take back its annotators' later answers.
        if import_id := connection.scalar(sa.select(t.imports.c.id).filter_by(**entry).limit(1)):
            sources.record(connection, import_id, files)
            return 0
        stored = fetch(connection, sa.select(t.round_answers).filter_by(round_id=round_.id))
        old = answers[voter].merge(stored, "left").label.to_numpy()
        fresh = answers[pd.isna(old) | ((answers.label != "") & (answers.label != old))]
        if len(fresh):
            which = [a.post_id == sa.bindparam("post_id"), a.given == sa.bindparam("given")]
            replaced = t.round_answers.delete().where(a.round_id == round_.id, *which)
            connection.execute(replaced, fresh[voter].to_dict("records"))
            insert(connection, t.round_answers, fresh.assign(round_id=round_.id))
            connection.execute(
                t.imports.insert(), entry | {"report": {}, "created_at": time.time()}
            )
        # A file with nothing new joins the round's last import.
        ours = t.imports.c.digest.startswith(f"round {round_.number} ")
        last = sa.select(sa.func.max(t.imports.c.id)).filter_by(dataset_id=round_.dataset.id)
        if import_id := connection.scalar(last.where(ours)):
            sources.record(connection, import_id, files)
        votes = fresh[fresh.label != ""].drop(columns="given").assign(seat=0, round=round_.number)
        return insert(connection, t.votes, votes)


def earlier_votes(round_: Round) -> pd.DataFrame:
    """All that its posts had when it was planned, oldest first."""
    query = datasets.posts_rows(t.votes, round_.dataset.id, round_.items.index)
    with round_.dataset.workspace.reading() as connection:
        return fetch(connection, query.where(t.votes.c.id <= round_.last_vote_id)).sort_values("id")


def _read(connection: sa.Connection, dataset: Dataset) -> list[Round]:
    def whole(row: sa.Row) -> Round:
        query = sa.select(t.round_items, t.posts.c.key).join(t.posts)
        items = fetch(connection, query.where(t.round_items.c.round_id == row.id))
        items = items.sort_values("place").set_index("post_id")[["key", *ITEM_COLUMNS]]
        given = sa.select(t.round_answers).filter_by(round_id=row.id)
        answers = fetch(connection, given).sort_values(["post_id", "given"], ignore_index=True)
        for name, own in {"votes": answers.label != "", "skips": answers.label == ""}.items():
            items[name] = answers.post_id[own].value_counts().reindex(items.index, fill_value=0)
        known = row.id, row.number, Settings(**row.settings), row.last_vote_id, row.closed
        return Round(dataset, *known, items, answers.drop(columns="round_id"))

    query = sa.select(t.rounds).filter_by(dataset_id=dataset.id).order_by(t.rounds.c.number)
    return [whole(row) for row in connection.execute(query).all()]
