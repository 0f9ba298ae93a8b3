"""Rounds, their items and their answers."""

import time
from dataclasses import asdict, dataclass

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.round_settings import Settings
from relook.core.errors import Cure, RelookError
from relook.core.store import batches, questions
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch, insert

ITEM_COLUMNS = ["role", "label", "wanted", "expected", "implication_id"]
VOTER = ["post_id", "given"]
ANSWER = [*VOTER, "question_id"]


@dataclass(frozen=True)
class Round:
    """items, by post_id in the order of sending: key, ITEM_COLUMNS, votes and skips
    answers: post_id, given, question_id, annotator, label
    """

    dataset: Dataset  # as seen through the whole question that it was planned for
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
    if not (every := all_rounds(dataset)):
        raise RelookError(
            f"{dataset.name!r} has no round yet.", Cure("Plan one", command="round plan")
        )
    if number is not None and not 1 <= number <= len(every):
        raise RelookError(f"There is no round {number}. The latest is {len(every)}.")
    return every[(number or 0) - 1]


def posts_out(every: list[Round]) -> list[int]:
    return [post_id for one in every if one.is_open for post_id in one.items.index]


def count(dataset: Dataset) -> int:
    query = sa.select(sa.func.count()).where(t.rounds.c.dataset_id == dataset.id)
    with dataset.workspace.reading() as connection:
        return connection.scalar(query) or 0


def create(dataset: Dataset, settings: Settings, items: pd.DataFrame) -> Round:
    with dataset.workspace.writing() as connection:
        earlier = _read(connection, dataset)
        if items.index.isin(posts_out(earlier)).any():
            raise RelookError("Another round took some of these posts meanwhile. Plan it again.")
        row = {"dataset_id": dataset.id, "number": len(earlier) + 1, "settings": asdict(settings)}
        row["last_vote_id"] = connection.scalar(sa.select(sa.func.max(t.votes.c.id))) or 0
        row["question_id"] = dataset.question.id
        created = t.rounds.insert().values(**row, closed=False, created_at=time.time())
        round_id = connection.scalar(created.returning(t.rounds.c.id))
        rows = items[ITEM_COLUMNS].reset_index().assign(round_id=round_id, place=range(len(items)))
        insert(connection, t.round_items, rows)
        return _read(connection, dataset)[-1]


def close(round_: Round) -> None:
    with round_.dataset.workspace.writing() as connection:
        connection.execute(t.rounds.update().filter_by(id=round_.id).values(closed=True))


def add_answers(round_: Round, batch: Batch, answers: pd.DataFrame) -> int:
    """Store them as a batch, and their labels as votes too. Returns the batch's id."""
    votes = answers[answers.label != ""].drop(columns="given").assign(round=round_.number)
    with round_.dataset.workspace.writing() as connection:
        dataset = round_.dataset
        batch_id = batches.add(connection, dataset, batch)
        for question in dataset.questions:
            if len(labels := votes.label[votes.question_id == question.id].unique()):
                questions.answer(connection, dataset.id, batch_id, question, labels)
        insert(connection, t.votes, votes.assign(batch_id=batch_id))
        insert(connection, t.round_answers, answers.assign(round_id=round_.id, batch_id=batch_id))
    return batch_id


def _read(connection: sa.Connection, dataset: Dataset) -> list[Round]:
    i, a = t.round_items.c, t.round_answers.c

    def whole(row: sa.Row) -> Round:
        own_posts = sa.select(i.post_id).where(i.round_id == row.id)
        theirs = dataset.rows(connection, connection.scalars(own_posts).all())
        query = theirs.posts(*i, t.posts.c.key).join(t.round_items).where(i.round_id == row.id)
        items = fetch(connection, query).sort_values("place").set_index("post_id")
        items = items[["key", *ITEM_COLUMNS]]
        given = fetch(connection, theirs.of(t.round_answers).where(a.round_id == row.id))
        # An answer replaces the annotator's earlier one, but a skip does not.
        given = given.assign(voted=given.label != "").sort_values([*ANSWER, "voted", "batch_id"])
        answers = given.drop_duplicates(ANSWER, keep="last", ignore_index=True)
        for name, own in {"votes": answers.label != "", "skips": answers.label == ""}.items():
            voters = answers[own].drop_duplicates(VOTER)  # however many questions they answered
            items[name] = voters.post_id.value_counts().reindex(items.index, fill_value=0)
        known = row.id, row.number, Settings(**row.settings), row.last_vote_id, row.closed
        asked = next(
            (q for q in dataset.questions if q.id == row.question_id), dataset.questions[0]
        )
        return Round(dataset.about(asked), *known, items, answers[[*ANSWER, "annotator", "label"]])

    query = sa.select(t.rounds).filter_by(dataset_id=dataset.id).order_by(t.rounds.c.number)
    return [whole(row) for row in connection.execute(query).all()]
