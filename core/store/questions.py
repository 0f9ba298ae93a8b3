"""A dataset's questions."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import sqlalchemy as sa

from relook.core.choices import QuestionKind
from relook.core.dataset.labels import label_key
from relook.core.dataset.questions import SEPARATOR, Question
from relook.core.errors import Cure, RelookError, listed
from relook.core.store import tables as t
from relook.core.store import unfinished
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


def parts(
    connection: sa.Connection, dataset_id: int, batches: Collection[int] | None = None
) -> tuple[Question, ...]:
    """As algorithms see them. A dataset without votes has one all the same."""
    every = answered(connection, dataset_id, batches).items()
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
    for name in {name for one in answers for name in one.split(SEPARATOR)}:
        row = {"question_id": question_id, "batch_id": batch_id, "name": name}
        connection.execute(t.options.insert(), row)
    return question_id


def change(connection: sa.Connection, dataset_id: int, wanted: Question) -> Question:
    """Give it another kind or scale, if all that is stored fits, undone or not. Returns it."""
    (old,) = (one for one in stored(connection, dataset_id) if one.id == wanted.id)
    if wanted.scale and not wanted.is_ordered:
        raise RelookError("Only an ordered question has a scale.")
    if old.has_several and not wanted.has_several:
        _check_single_answers(connection, old)
    d = t.decisions.c
    options = sa.select(o.name).filter_by(question_id=old.id)
    voted = {*connection.scalars(options.where(o.batch_id.not_in(unfinished.BATCH_IDS)))}
    chosen = sa.select(d.label).filter_by(question_id=old.id, option="").where(d.label != "")
    used = voted.union(connection.scalars(chosen))
    spellings = {label_key(label): label for label in (*old.scale, *used)}
    scale = [spellings.get(label_key(one), " ".join(one.split())) for one in wanted.scale]
    if "" in scale or len({*map(label_key, scale)}) < len(scale):
        raise RelookError("A scale names each label once, from the lowest to the highest.")
    # A label that only a reviewer chose is known by the scale alone.
    is_kept = not scale and (used > voted or wanted.kind == old.kind)
    new = replace(wanted, scale=old.scale if is_kept else tuple(scale))
    if unplaced := new.unplaced(sorted(used)):
        raise RelookError(
            f"{listed(unplaced)} would have no place in the order of {old.name!r}.",
            Cure("List all of its labels from the lowest to the highest", "scale", "LOW,...,HIGH"),
        )
    if new.has_several and not new.labels_in(voted):
        raise RelookError(f"{old.name!r} has no label that could be an option.")
    connection.execute(t.questions.update().filter_by(id=old.id), columns_of(new))
    return new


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


def _check_single_answers(connection: sa.Connection, question: Question) -> None:
    v, d = t.votes.c, t.decisions.c
    several = sa.select(v.id).filter_by(question_id=question.id).where(v.label.contains(SEPARATOR))
    several = several.where(v.batch_id.not_in(unfinished.BATCH_IDS))
    decided = sa.select(d.id).filter_by(question_id=question.id).where(d.option != "")
    for query, what in ((several, "votes for several options"), (decided, "decisions on options")):
        if connection.scalar(query.limit(1)):
            raise RelookError(f"{question.name!r} has {what}, which another kind could not hold.")
