"""A dataset's questions."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import sqlalchemy as sa

from relook.core.choices import QuestionKind
from relook.core.dataset.questions import NONE, SEPARATOR, Question
from relook.core.store import tables as t
from relook.core.store.frames import among

o, q = t.options.c, t.questions.c


def stored(connection: sa.Connection, dataset_id: int) -> list[Question]:
    """Oldest first, with those whose batches are undone."""
    rows = connection.execute(
        sa.select(t.questions).filter_by(dataset_id=dataset_id).order_by(q.id)
    )
    return [
        Question(row.name, QuestionKind(row.kind), tuple(row.scale.splitlines()), row.id)
        for row in rows
    ]


def answered(
    connection: sa.Connection, dataset_id: int, batches: Collection[int] | None = None
) -> dict[Question, list[str]]:
    """Those that the live batches answer, or else these, each with its labels or options."""
    counts = ~t.batches.c.undone if batches is None else among(o.batch_id, batches)
    query = sa.select(o.question_id, o.name).join_from(t.options, t.batches).distinct()
    names = defaultdict(list)
    for row in connection.execute(query.where(t.batches.c.dataset_id == dataset_id, counts)):
        names[row.question_id].append(row.name)
    every = stored(connection, dataset_id)
    return {one: one.labels_in(names[one.id]) for one in every if one.id in names}


def parts(connection: sa.Connection, dataset_id: int) -> tuple[Question, ...]:
    """As algorithms see them. A dataset without votes has one all the same."""
    every = answered(connection, dataset_id).items()
    own = tuple(part for question, labels in every for part in question.parts(labels))
    return own or (Question(id=stored(connection, dataset_id)[0].id),)


def create(connection: sa.Connection, dataset_id: int, question: Question) -> int:
    created = t.questions.insert().values(dataset_id=dataset_id, **columns_of(question))
    return connection.execute(created.returning(q.id)).scalar_one()


def answer(
    connection: sa.Connection,
    dataset_id: int,
    batch_id: int,
    question: Question,
    answers: Iterable[str],
) -> int:
    """Note that a batch gives these answers. Returns the id of the question, which may be new."""
    question_id = question.id or _place_for(connection, dataset_id, question)
    names = (question.labels_in(answers) or [NONE]) if question.has_several else answers
    for name in names:
        row = {"question_id": question_id, "batch_id": batch_id, "name": name}
        connection.execute(t.options.insert(), row)
    return question_id


def columns_of(question: Question) -> dict[str, str]:
    return {"name": question.name, "kind": question.kind, "scale": SEPARATOR.join(question.scale)}


def _place_for(connection: sa.Connection, dataset_id: int, question: Question) -> int:
    """The same one again after an undo, or the one that a dataset has before its first votes."""
    for one in stored(connection, dataset_id):
        is_used = connection.scalar(sa.select(o.name).filter_by(question_id=one.id).limit(1))
        if not is_used or columns_of(one) == columns_of(question):
            connection.execute(t.questions.update().filter_by(id=one.id), columns_of(question))
            return one.id
    return create(connection, dataset_id, question)
