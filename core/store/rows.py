"""Which stored rows count: those that would be there if the undone batches had never come."""

from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action, BatchKind, Concern
from relook.core.dataset.fields import FIELDS
from relook.core.dataset.questions import Question
from relook.core.dataset.record import Record, decisions_about
from relook.core.store import tables as t
from relook.core.store import unfinished
from relook.core.store.frames import among, fetch

b, d, f, p = t.batches.c, t.decisions.c, t.fields.c, t.posts.c
OTHER = t.decisions.alias().c  # made once, since an alias takes a millisecond
LABEL_OR_OPTION = sa.case((d.option != "", d.option), else_=d.label)  # that a decision names
DECIDED = d[
    *("id", "post_id", "implication_id", "concern", "action", "label", "text", "wording"),
    *("note", "reviewer", "seen", "last_batch_id", "option"),
]


class Rows:
    """Queries on a dataset's posts or only some, as of its live batches or of those given.

    Labels, votes and decisions on labels are those of one question.
    """

    def __init__(
        self,
        connection: sa.Connection,
        dataset_id: int,
        question: Question,
        post_ids: Collection[int] | None = None,
        batches: Collection[int] | None = None,
    ) -> None:
        self.connection, self.dataset_id, self.post_ids = connection, dataset_id, post_ids
        self.question = question
        # A second opinion changes no post, vote or label, so it is no part of a revision.
        of_answers = sa.case((b.kind == BatchKind.ANSWERS, b.reading)).label("reading")
        query = (
            sa.select(b.id, b.kind, b.undone, b.came_without, of_answers)
            .where(b.dataset_id == dataset_id, b.kind != BatchKind.OPINION)
            .order_by(b.id)
        )
        stored = connection.execute(query).all()
        # An import that is being written is not there at all, unless it is asked for by its id.
        self._hidden = {one.id for one in stored if one.kind == unfinished.KIND}
        self._hidden.difference_update(batches or ())
        every = [batch for batch in stored if batch.id not in self._hidden]
        live = (batch.id for batch in every if not batch.undone)
        self.batches = tuple(live if batches is None else batches)
        self.last_batch_id = max((batch.id for batch in every), default=0)
        # Where every batch counts, so does every row, and the queries are far simpler.
        self.gaps = sorted({batch.id for batch in every}.difference(self.batches))
        # By each batch of answers from the dashboard, the first that held them.
        self._entered = {
            batch.id: batch.reading.get("in_place_of", batch.id)
            for batch in every
            if batch.reading and batch.reading.get("entered")
        }
        # Those whose `repeats` no longer hold, since an earlier batch was undone or redone.
        self._shifted = [
            batch.id
            for batch in every
            if batch.came_without != [gap for gap in self.gaps if gap < batch.id]
        ]

    def record(self) -> Record:
        own = (sa.case((self.live(p.batch_id), p[name]), else_="") for name in FIELDS)
        first = map(sa.label, FIELDS, own, strict=True) if self.gaps else p[*FIELDS]
        posts = self._read(self.posts(p.id.label("post_id"), p.key, p.text, *first), "post_id")
        fields = self._without_repeats(t.fields, f.batch_id, f.post_id, *f[*FIELDS])
        votes, decided, question = self.votes(), self.decided(), self.question
        is_whole = question.has_several and not question.option
        return Record(
            question,
            question.outcomes({*votes.label.unique(), *decided.label[decided.option == ""]} - {""})
            if is_whole
            else self.labels(),
            posts.set_index("post_id"),
            self._read(fields, "batch_id"),
            votes,
            self._implications(),
            decided,
        )

    def votes(self) -> pd.DataFrame:
        names = "id", "batch_id", "post_id", "annotator", "label", "metadata", "round", "adds"
        query = self._without_repeats(t.votes, *t.votes.c[*names])
        votes = self._read(query.where(t.votes.c.question_id == self.question.id))
        votes = votes.assign(stored_in=votes.batch_id, entered=votes.batch_id.isin(self._entered))
        return self.in_turn(votes.assign(label=self.question.seen(votes.label)))

    def in_turn(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A batch that replaces another takes its id and its place, so that it is no news."""
        if not (moved := {new: old for new, old in self._entered.items() if new != old}):
            return rows
        rows = rows.assign(batch_id=rows.batch_id.replace(moved))
        return rows.sort_values("batch_id", kind="stable", ignore_index=True)

    def decided(self, concern: Concern | None = None) -> pd.DataFrame:
        query = self.decisions().where(d.action != Action.SKIP)
        query = query.where(d.concern == concern) if concern else query
        query = query.where((d.concern != Concern.LABEL) | (d.question_id == self.question.id))
        rows = fetch(self.connection, query.with_only_columns(*DECIDED, self._stale()))
        return decisions_about(self.question, rows) if self.question.option else rows

    def labels(self) -> list[str]:
        o = t.options.c
        query = sa.select(o.name).where(o.question_id == self.question.id, self.live(o.batch_id))
        return self.question.outcomes(self.connection.scalars(query.distinct()))

    def posts(self, *columns: sa.ColumnElement) -> sa.Select:
        query = sa.select(*columns).select_from(t.posts).where(self._ours(p.dataset_id, p.id))
        return query.where(self.since().is_not(None) if self.gaps else self._shown(p.batch_id))

    def of(self, table: sa.Table, *columns: sa.ColumnElement) -> sa.Select:
        """Select from a table whose rows each belong to a post and a batch."""
        query = sa.select(*columns or table.c).join_from(table, t.posts, table.c.post_id == p.id)
        if self.gaps:
            query = query.where(self.live(table.c.batch_id), table.c.batch_id >= self.since())
        return query.where(self._ours(p.dataset_id, p.id), self._shown(table.c.batch_id))

    def log(self) -> sa.Select:
        """Select decisions, oldest first, with those that their reviewers have undone."""
        first = OTHER
        # The same rewrite may come in several uploads of a round's answers.
        repeated = sa.exists().where(
            first.token == d.token, first.id < d.id, self.live(first.batch_id)
        )
        return (
            sa.select(t.decisions)
            .where(self._ours(d.dataset_id, d.post_id), d.action != Action.UNDO)
            .where((d.batch_id == 0) | (self.live(d.batch_id) & ~repeated))
            .where(self._could_be_decided() if self.gaps else sa.true())
            .order_by(d.id)
        )

    def decisions(self) -> sa.Select:
        return self.log().where(not_undone())

    def live(self, batch_id: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
        return among(batch_id, self.batches)

    def since(self) -> sa.ColumnElement[int]:
        """The first batch that counts and gives a post's text. Without one it does not exist."""
        later = t.fields.alias().c
        given = sa.select(sa.func.min(later.batch_id)).correlate(t.posts)
        given = given.where(later.post_id == p.id, later.has_text, self.live(later.batch_id))
        return sa.case((self.live(p.batch_id), p.batch_id), else_=given.scalar_subquery())

    def _shown(self, batch_id: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
        return ~among(batch_id, self._hidden) if self._hidden else sa.true()

    def _without_repeats(self, table: sa.Table, *columns: sa.ColumnElement) -> sa.Select:
        """Like `of`, less the rows that repeat others which still count."""
        needed = table.c.repeats == 0
        if self._shifted:
            needed |= among(table.c.batch_id, self._shifted)
        return self.of(table, *columns).where(needed)

    def _read(self, query: sa.Select, order: str = "id") -> pd.DataFrame:
        rows = fetch(self.connection, query)
        is_sorted = rows[order].is_monotonic_increasing
        return rows if is_sorted else rows.sort_values(order, ignore_index=True)

    def _implications(self) -> pd.DataFrame:
        """A text keeps the id that decisions know it by, though its first row is undone."""
        i = t.implications.c
        columns = [i.id.label("place"), i.id, *i["post_id", "text", "target", "author"]]
        if self.gaps:
            same = t.implications.alias().c
            first = sa.select(sa.func.min(same.id)).where(
                same.post_id == i.post_id, same.text == i.text
            )
            columns[1] = first.scalar_subquery().label("id")
        return self._read(self._without_repeats(t.implications, *columns), "place").drop(
            columns="place"
        )

    def _could_be_decided(self) -> sa.ColumnElement[bool]:
        """Whether a decision's post, and its label or implication, were there before it."""

        def in_time(batch_id: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
            return self.live(batch_id) & (batch_id <= d.last_batch_id)

        o, own, same = t.options.c, t.implications.alias().c, t.implications.alias().c
        post = sa.exists().where(p.id == d.post_id, self.since() <= d.last_batch_id)
        on_scale = sa.exists().where(t.questions.c.id == d.question_id, t.questions.c.scale != "")
        label = sa.exists().where(
            o.question_id == d.question_id,
            (o.name == LABEL_OR_OPTION) | on_scale.correlate(t.decisions),
            in_time(o.batch_id),
        )
        implication = sa.exists().where(
            *(own.id == d.implication_id, p.id == own.post_id, same.post_id == own.post_id),
            *(same.text == own.text, same.batch_id >= self.since(), in_time(same.batch_id)),
        )
        return post & ((d.label == "") | label) & (d.implication_id.is_(None) | implication)

    def _stale(self) -> sa.Label[int]:
        """1 where a batch or another decision from before a decision has since been undone."""
        undoing = OTHER
        earlier = sa.exists().where(
            undoing.post_id == d.post_id, d.id.between(undoing.undoes, undoing.id)
        )
        gap = d.last_batch_id >= min(self.gaps) if self.gaps else sa.false()
        return sa.case((gap | earlier, 1), else_=0).label("stale")

    def _ours(self, dataset: sa.Column, post: sa.Column) -> sa.ColumnElement[bool]:
        # The sum hides the dataset's index, which SQLite would otherwise walk from end to end.
        owner = dataset if self.post_ids is None else dataset + 0
        return (owner == self.dataset_id) & among(post, self.post_ids)


def not_undone() -> sa.ColumnElement[bool]:
    """Whether a decision's reviewer has let it stand."""
    return ~sa.exists().where(OTHER.undoes == d.id)
