"""What people enter in the dashboard for a round, and the posts that they are dealt.

An entry is no vote yet. A batch for each would make every reader read the dataset anew.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action
from relook.core.dataset.round_settings import Role, Settings
from relook.core.errors import RelookError
from relook.core.store import datasets, rounds
from relook.core.store import tables as t
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch, insert
from relook.core.store.workspace import Workspace

e, h, i, r = t.round_entries.c, t.round_hands.c, t.round_items.c, t.rounds.c
NO_BATCH = -1  # of entries that were counted, and made no vote
PERSON_COLUMNS = ["person", "known_as", "set_aside"]  # what a lead says of somebody
GONE = "This link leads to no round. Ask your lead for a new one."


@dataclass(frozen=True)
class SharedRound:
    """One that has a link. Unlike a Round, it is quick to read."""

    dataset: Dataset  # as seen through the whole question that it was planned for
    id: int
    number: int
    token: str
    settings: Settings
    closed: bool

    @property
    def link(self) -> str:
        """Within the dashboard."""
        return f"answer?link={self.token}"


@dataclass(frozen=True)
class Log:
    """Its rows of the tables of these names. Items are by post_id, with reserves and checks."""

    items: pd.DataFrame
    entries: pd.DataFrame
    people: pd.DataFrame
    hands: pd.DataFrame


@dataclass(frozen=True)
class Count:
    """Entries that are to become one batch of votes."""

    batch: Batch
    votes: pd.DataFrame
    rewrites: pd.DataFrame  # of implications, each with the `token` of its decision
    entry_ids: pd.Series
    passed_over: pd.Series  # the ids of those whose authors are set aside
    replaces: Batch | None


@dataclass(frozen=True)
class Marks:
    """Quick to read, and different once anybody has done anything."""

    entries: int
    answers: int
    withdrawn: int
    people: dict[str, tuple[str, bool]]  # with known_as and set_aside


def by_token(workspace: Workspace, token: str) -> SharedRound:
    with workspace.reading() as connection:
        dataset_id = connection.scalar(sa.select(r.dataset_id).where(r.token == token))
    every = shared_rounds(datasets.with_id(workspace, dataset_id)) if token and dataset_id else []
    if not (meant := [one for one in every if one.token == token]):
        raise RelookError(GONE)
    return meant[0]


def shared_rounds(dataset: Dataset) -> list[SharedRound]:
    query = sa.select(t.rounds).where(r.dataset_id == dataset.id, r.token != "").order_by(r.number)
    with dataset.workspace.reading() as connection:
        return [
            SharedRound(
                rounds.planned_for(dataset, row.question_id),
                *(row.id, row.number, row.token, Settings(**row.settings), row.closed),
            )
            for row in connection.execute(query)
        ]


def joined(workspace: Workspace, person: str, token: str) -> list[str]:
    """The tokens of the rounds that this person has been dealt from, and `token` if it is one."""
    own = sa.union(*(sa.select(c.round_id).where(c.person == person) for c in (e, h)))
    with workspace.reading() as connection:
        query = sa.select(r.token).where(r.id.in_(own) | (r.token == token), r.token != "")
        return list(connection.scalars(query.order_by(r.id.desc())))


def read(round_: SharedRound) -> Log:
    with round_.dataset.workspace.reading() as connection:
        return _read(connection, round_)


def post_ids(round_: SharedRound) -> list[int]:
    with round_.dataset.workspace.reading() as connection:
        return list(connection.scalars(sa.select(i.post_id).where(i.round_id == round_.id)))


def checks_decided_by(round_: SharedRound, person: str) -> list[int]:
    """The posts on which they cannot be checked, having seen the labels as a reviewer."""
    d = t.decisions.c
    query = sa.select(d.post_id, d.reviewer).join(t.round_items, i.post_id == d.post_id)
    query = query.where(i.round_id == round_.id, i.role == Role.CHECK, d.action != Action.SKIP)
    with round_.dataset.workspace.reading() as connection:
        rows = connection.execute(query).all()
    return [row.post_id for row in rows if row.reviewer.casefold() == person.casefold()]


def marks(round_: SharedRound) -> Marks:
    own = sa.select(sa.func.count()).where(e.round_id == round_.id)
    counts = own, own.where(~e.withdrawn, e.answers != {}), own.where(e.withdrawn)
    people = (sa.select(c.person).where(c.round_id == round_.id) for c in (e, h))
    described = sa.select(*t.round_people.c[*PERSON_COLUMNS])
    with round_.dataset.workspace.reading() as connection:
        said = dict.fromkeys(connection.scalars(sa.union(*people)), ("", False))
        rows = connection.execute(described.filter_by(round_id=round_.id))
        said |= {row.person: (row.known_as, row.set_aside) for row in rows}
        entries, answers, withdrawn = (connection.scalar(one) or 0 for one in counts)
    return Marks(entries, answers, withdrawn, dict(sorted(said.items())))


def has_uncounted(round_: SharedRound) -> bool:
    waiting = sa.exists().where(e.round_id == round_.id, e.batch_id == 0, ~e.withdrawn)
    with round_.dataset.workspace.reading() as connection:
        return bool(connection.scalar(sa.select(waiting)))


def add(
    round_: SharedRound, person: str, post_id: int, token: str, answers: dict[str, str], text: str
) -> None:
    row = {"round_id": round_.id, "post_id": post_id, "person": person, "token": token}
    row |= {"answers": answers, "implication": text, "withdrawn": False, "created_at": time.time()}
    is_out = sa.exists().where(
        i.round_id == round_.id, i.post_id == post_id, i.role != Role.RESERVE
    )
    with round_.dataset.workspace.writing() as connection:
        if not connection.scalar(sa.select(is_out)):
            raise RelookError("That post is not in this round, so its answer was not saved.")
        if not connection.scalar(sa.select(e.id).filter_by(token=token)):
            connection.execute(t.round_entries.insert(), row)


def withdraw(round_: SharedRound, person: str, token: str) -> None:
    own = t.round_entries.update().filter_by(round_id=round_.id, person=person, token=token)
    with round_.dataset.workspace.writing() as connection:
        connection.execute(own.where(e.batch_id == 0).values(withdrawn=True))


def deal(
    round_: SharedRound, person: str, choose: Callable[[Log], tuple[list[int], Sequence[int]]]
) -> None:
    """`choose` gives the person's hand, and the reserves that join the round."""
    with round_.dataset.workspace.writing() as connection:
        log = _read(connection, round_)
        hand, called = choose(log)
        reserves = t.round_items.update().where(i.round_id == round_.id, among(i.post_id, called))
        connection.execute(reserves.values(role=Role.FLAGGED))
        since = log.hands[log.hands.person == person].set_index("post_id").dealt_at
        rows = since.reindex(pd.Index(hand, "int64", name="post_id"), fill_value=time.time())
        rows = rows.reset_index().assign(round_id=round_.id, person=person, place=range(len(hand)))
        connection.execute(t.round_hands.delete().filter_by(round_id=round_.id, person=person))
        insert(connection, t.round_hands, rows)


def count_in(round_: SharedRound, count: Count, spared: pd.Series) -> int:
    """Returns the id of its batch, or NO_BATCH."""
    with round_.dataset.workspace.writing() as connection:
        for votes, posts in spared.groupby(spared):
            items = t.round_items.update().where(i.round_id == round_.id)
            connection.execute(items.where(among(i.post_id, posts.index)).values(spared=int(votes)))
        return _store(connection, round_, count)


def describe(
    round_: SharedRound, said: pd.DataFrame, passed_over: pd.Series, counts: list[Count]
) -> list[int]:
    """Store one person's row along with the `counts`, and return their batches' ids.

    The entries that were `passed_over` wait to be counted again.
    """
    whose = {"round_id": round_.id, "person": said.person.item()}
    with round_.dataset.workspace.writing() as connection:
        for table in (t.round_people, t.round_hands):
            connection.execute(table.delete().filter_by(**whose))
        insert(connection, t.round_people, said.assign(round_id=round_.id))
        _move(connection, among(e.id, passed_over), 0)
        return [_store(connection, round_, count) for count in counts]


def _store(connection: sa.Connection, round_: SharedRound, count: Count) -> int:
    b, d, batch_id = t.batches.c, t.decisions.c, NO_BATCH
    if old := count.replaces:
        replaced = {"undone": True, "reading": old.reading | {"replaced": True}}
        connection.execute(t.batches.update().filter_by(id=old.id).values(**replaced))
        _move(connection, (e.round_id == round_.id) & (e.batch_id == old.id), 0)
    if old or len(count.votes):
        own = round_.dataset, round_.id, count.batch, count.votes
        batch_id = rounds.insert_answers(connection, *own)
    if old:
        # A rewrite keeps its place in the log, or it would overrule the decisions made since.
        gone = sa.select(b.id).where(b.undone, b.id >= count.batch.reading["in_place_of"])
        same = d.token.in_(count.rewrites.token.tolist()) & d.batch_id.in_(gone)
        connection.execute(t.decisions.update().where(same).values(batch_id=batch_id))
    _move(connection, among(e.id, count.entry_ids), batch_id)
    _move(connection, among(e.id, count.passed_over), NO_BATCH)
    return batch_id


def _move(connection: sa.Connection, which: sa.ColumnElement[bool], batch_id: int) -> None:
    connection.execute(t.round_entries.update().where(which).values(batch_id=batch_id))


def _read(connection: sa.Connection, round_: SharedRound) -> Log:
    def rows(table: sa.Table, *order: sa.Column) -> pd.DataFrame:
        columns = (one for one in table.c if not isinstance(one.type, sa.Boolean))
        flags = (sa.cast(one, sa.Integer) for one in table.c if isinstance(one.type, sa.Boolean))
        query = sa.select(*columns, *flags).where(table.c.round_id == round_.id)
        return fetch(connection, query.order_by(*order))

    return Log(
        rows(t.round_items, i.place).set_index("post_id"),
        rows(t.round_entries, e.id),
        rows(t.round_people),
        rows(t.round_hands, h.place),
    )
