"""Rounds, their items and their answers."""

import secrets
import time
from dataclasses import asdict, dataclass, replace

import pandas as pd
import sqlalchemy as sa

from relook.core.dataset.round_settings import Role, Settings
from relook.core.errors import Cure, RelookError, counted
from relook.core.store import batches, questions, unfinished
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch, insert

ITEM_COLUMNS = ["role", "label", "wanted", "expected", "implication_id"]
VOTER = ["post_id", "annotator"]
ANSWER = [*VOTER, "question_id"]
HISTORY = ["batch_id", *ANSWER, "given", "label"]


@dataclass(frozen=True)
class Round:
    """items, by post_id in the order of sending: key, ITEM_COLUMNS, votes and skips
        (`wanted` is less the votes that an early stop has spared)
    history: HISTORY, for every answer that came, oldest first; `given` is the name in the file
    answers: those of them that stand
    """

    dataset: Dataset  # as seen through the whole question that it was planned for
    id: int
    number: int
    settings: Settings
    last_vote_id: int  # when it was planned
    last_batch_id: int
    closed: bool
    items: pd.DataFrame
    history: pd.DataFrame
    answers: pd.DataFrame

    @property
    def owed(self) -> pd.Series:
        """By post_id. One post's surplus makes up for no other's lack."""
        return (self.items.wanted - self.items.votes).clip(lower=0)

    @property
    def names(self) -> pd.Series:
        """By annotator, the name under which they first answered."""
        return self.history.drop_duplicates("annotator").set_index("annotator").given

    @property
    def is_open(self) -> bool:
        # A skip does not end the wait, since a half-filled sheet looks the same.
        return not self.closed and bool(self.owed.any())

    def plus(self, answers: pd.DataFrame) -> Round:
        """As it would be after one more batch, with these answers."""
        later = answers.assign(batch_id=self.history.batch_id.to_numpy().max(initial=0) + 1)
        history = pd.concat([self.history, later[HISTORY]], ignore_index=True)
        items, history, standing = _counted(self.items, history)
        return replace(self, items=items, history=history, answers=standing)


def all_rounds(dataset: Dataset) -> list[Round]:
    with dataset.workspace.reading() as connection:
        return _read(connection, dataset)


def find(dataset: Dataset, number: int | None) -> Round:
    """The latest, unless one is named."""
    if not (every := all_rounds(dataset)):
        raise RelookError(
            f"{dataset.name!r} has no round yet.", Cure("Plan one", command="round plan")
        )
    if not (meant := [one for one in every if number in (None, one.number)]):
        raise RelookError(f"There is no round {number}. The latest is {every[-1].number}.")
    return meant[-1]


def posts_out(every: list[Round]) -> list[int]:
    return [post_id for one in every if one.is_open for post_id in one.items.index]


def count(dataset: Dataset) -> int:
    query = sa.select(sa.func.count()).where(t.rounds.c.dataset_id == dataset.id)
    with dataset.workspace.reading() as connection:
        return connection.scalar(query) or 0


def marks(dataset: Dataset) -> list[tuple[float, bool]]:
    """When each was planned, and whether it was closed."""
    r = t.rounds.c
    query = sa.select(r.created_at, r.closed).filter_by(dataset_id=dataset.id).order_by(r.number)
    with dataset.workspace.reading() as connection:
        return [(row.created_at, row.closed) for row in connection.execute(query)]


def posts_answered(dataset: Dataset) -> list[int]:
    a = t.round_answers.c
    query = sa.select(a.post_id).join(t.rounds).join(t.batches, t.batches.c.id == a.batch_id)
    query = query.where(t.rounds.c.dataset_id == dataset.id, ~t.batches.c.undone)
    with dataset.workspace.reading() as connection:
        return list(connection.scalars(query.distinct()))


def planned_for(dataset: Dataset, question_id: int) -> Dataset:
    asked = (one for one in dataset.questions if one.id == question_id)
    return dataset.about(next(asked, dataset.questions[0]))


def create(
    dataset: Dataset, settings: Settings, items: pd.DataFrame, held_back: pd.DataFrame
) -> Round:
    with dataset.workspace.writing() as connection:
        earlier = _read(connection, dataset)
        if items.index.isin(posts_out(earlier)).any():
            raise RelookError("Another round took some of these posts meanwhile. Plan it again.")
        number = 1 + max((one.number for one in earlier), default=0)
        row = {"dataset_id": dataset.id, "number": number, "settings": asdict(settings)}
        known = sa.select(t.votes.c.id).where(t.votes.c.batch_id.not_in(unfinished.BATCH_IDS))
        row["last_vote_id"] = connection.scalar(known.order_by(t.votes.c.id.desc()).limit(1)) or 0
        row["question_id"] = dataset.question.id
        row["token"] = secrets.token_hex(12) if settings.link else ""
        rows = pd.concat([items, held_back])[ITEM_COLUMNS].reset_index()
        # A post goes to one round at a time, and the latest plan knows it best.
        taken = among(t.round_items.c.post_id, rows.post_id[rows.role != Role.CHECK])
        connection.execute(t.round_items.delete().filter_by(role=Role.RESERVE).where(taken))
        created = t.rounds.insert().values(**row, closed=False, created_at=time.time())
        round_id = connection.scalar(created.returning(t.rounds.c.id))
        insert(connection, t.round_items, rows.assign(round_id=round_id, place=range(len(rows))))
        _keep_names(connection, dataset, round_id)
        return _read(connection, dataset)[-1]


def _keep_names(connection: sa.Connection, dataset: Dataset, round_id: int | None) -> None:
    """Who somebody is among the dataset's annotators is said once, and holds for later rounds."""
    query = sa.select(*t.round_people.c["person", "known_as"]).join(t.rounds)
    query = query.where(t.rounds.c.dataset_id == dataset.id).order_by(t.rounds.c.number)
    names = fetch(connection, query).drop_duplicates("person", keep="last").query("known_as != ''")
    insert(connection, t.round_people, names.assign(round_id=round_id, set_aside=False))


def close(round_: Round) -> None:
    with round_.dataset.workspace.writing() as connection:
        connection.execute(t.rounds.update().filter_by(id=round_.id).values(closed=True))


def reopen(round_: Round) -> None:
    if not round_.owed.any():
        raise RelookError(f"Round {round_.number} has all of its votes, and waits for nothing.")
    short = round_.items.index[round_.owed > 0]
    with round_.dataset.workspace.writing() as connection:
        for other in _read(connection, round_.dataset):
            if other.id != round_.id and (taken := short.isin(posts_out([other])).sum()):
                raise RelookError(
                    f"Round {other.number} is open, and has since taken {counted(taken, 'post')} "
                    f"that round {round_.number} would wait for.",
                    Cure(f"First close round {other.number}", command="round close"),
                )
        connection.execute(t.rounds.update().filter_by(id=round_.id).values(closed=False))


def delete(round_: Round) -> None:
    """Answers that are undone keep it too, since they can be redone."""
    b, e = t.batches.c, t.round_entries.c
    own = sa.exists().where(b.dataset_id == round_.dataset.id, b.round == round_.number)
    entered = sa.exists().where(e.round_id == round_.id, e.answers != {}, ~e.withdrawn)
    with round_.dataset.workspace.writing() as connection:
        has_batch, has_entry = connection.execute(sa.select(own, entered)).one()
        if has_batch or has_entry:
            undone = ", which are undone but can be redone" * (has_batch and round_.history.empty)
            raise RelookError(
                f"Round {round_.number} has answers{undone}, so it cannot be deleted.",
                Cure("To free its posts, close it", command="round close"),
            )
        connection.execute(t.rounds.delete().filter_by(id=round_.id))


def add_answers(round_: Round, batch: Batch, answers: pd.DataFrame) -> int:
    with round_.dataset.workspace.writing() as connection:
        return insert_answers(connection, round_.dataset, round_.id, batch, answers)


def insert_answers(
    connection: sa.Connection, dataset: Dataset, round_id: int, batch: Batch, answers: pd.DataFrame
) -> int:
    """Store them as a batch, and their labels as votes too. Returns the batch's id."""
    votes = answers[answers.label != ""].drop(columns="given").assign(round=batch.round)
    if not connection.scalar(sa.select(t.rounds.c.id).filter_by(id=round_id)):
        raise RelookError("The round was deleted meanwhile, so nothing was stored.")
    batch_id = batches.add(connection, dataset, batch)
    for question in dataset.questions:
        if len(labels := votes.label[votes.question_id == question.id].unique()):
            questions.answer(connection, dataset.id, batch_id, question, labels)
    insert(connection, t.votes, votes.assign(batch_id=batch_id))
    insert(connection, t.round_answers, answers.assign(round_id=round_id, batch_id=batch_id))
    return batch_id


def _counted(
    items: pd.DataFrame, history: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The items with their votes and skips, the history, and the answers that stand."""
    # An answer replaces the annotator's earlier one, but a skip does not.
    ranked = history.assign(voted=history.label != "").sort_values([*ANSWER, "voted", "batch_id"])
    answers = ranked.drop_duplicates(ANSWER, keep="last", ignore_index=True)
    for name, own in {"votes": answers.voted, "skips": ~answers.voted}.items():
        voters = answers[own].drop_duplicates(VOTER)  # however many questions they answered
        counts = voters.post_id.value_counts().reindex(items.index, fill_value=0)
        items = items.assign(**{name: counts})
    return items, history, answers[HISTORY]


def _read(connection: sa.Connection, dataset: Dataset) -> list[Round]:
    i, a, b = t.round_items.c, t.round_answers.c, t.batches.c

    def whole(row: sa.Row) -> Round:
        is_item = (i.round_id == row.id) & i.role.not_in([Role.RESERVE, Role.CHECK])
        own_posts = sa.select(i.post_id).where(is_item)
        theirs = dataset.rows(connection, connection.scalars(own_posts).all())
        query = theirs.posts(*i, t.posts.c.key).join(t.round_items).where(is_item)
        items = fetch(connection, query).sort_values("place").set_index("post_id")
        items = items.assign(wanted=items.wanted - items.spared)[["key", *ITEM_COLUMNS]]
        given = fetch(connection, theirs.of(t.round_answers).where(a.round_id == row.id))
        history = theirs.in_turn(given)[HISTORY].sort_values(HISTORY, ignore_index=True)
        older = sa.select(sa.func.max(b.id)).where(b.created_at <= row.created_at)
        last = row.last_vote_id, connection.scalar(older) or 0
        known = row.id, row.number, Settings(**row.settings), *last, row.closed
        return Round(planned_for(dataset, row.question_id), *known, *_counted(items, history))

    query = sa.select(t.rounds).filter_by(dataset_id=dataset.id).order_by(t.rounds.c.number)
    return [whole(row) for row in connection.execute(query).all()]
