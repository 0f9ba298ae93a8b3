"""Which stored rows count: those that would be there if the undone batches had never come."""

from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from relook.core.choices import Action
from relook.core.dataset.fields import FIELDS
from relook.core.dataset.record import Record
from relook.core.store import tables as t
from relook.core.store.frames import among, fetch

b, d, f, p = t.batches.c, t.decisions.c, t.fields.c, t.posts.c


class Rows:
    """Queries on a dataset's posts or only some, as of its live batches or of those given."""

    def __init__(
        self,
        connection: sa.Connection,
        dataset_id: int,
        post_ids: Collection[int] | None = None,
        batches: Collection[int] | None = None,
    ) -> None:
        self.connection, self.dataset_id, self.post_ids = connection, dataset_id, post_ids
        query = sa.select(b.id, b.undone).where(b.dataset_id == dataset_id).order_by(b.id)
        every = connection.execute(query).all()
        live = (batch.id for batch in every if not batch.undone)
        self.batches = tuple(live if batches is None else batches)
        self.last_batch_id = max((batch.id for batch in every), default=0)
        # Where every batch counts, so does every row, and the queries are far simpler.
        self._gaps = {batch.id for batch in every}.difference(self.batches)

    def record(self) -> Record:
        def read(query: sa.Select, order: str = "id") -> pd.DataFrame:
            return fetch(self.connection, query).sort_values(order, ignore_index=True)

        first = (
            self._if_gaps(sa.case((self.live(p.batch_id), p[n]), else_=""), p[n]) for n in FIELDS
        )
        posts = self.posts(p.id, p.key, p.text, *map(sa.label, FIELDS, first))
        fields = self.of(t.fields, f.batch_id, f.post_id, *f[*FIELDS])
        i, same = t.implications.c, t.implications.alias().c
        first_id = sa.select(sa.func.min(same.id)).where(
            same.post_id == i.post_id, same.text == i.text
        )
        implications = self.of(
            t.implications,
            self._if_gaps(first_id.scalar_subquery(), i.id).label("id"),
            i.id.label("place"),
            *i["post_id", "text", "target", "author"],
        )
        return Record(
            self.labels(),
            read(posts).set_index("id").rename_axis("post_id"),
            read(fields.where(sa.or_(*(f[name] != "" for name in FIELDS))), "batch_id"),
            read(self.of(t.votes, *(c for c in t.votes.c if c.name != "question_id"))),
            read(implications, "place").drop(columns="place"),
            read(self.decisions().where(d.action != Action.SKIP).add_columns(self._stale())),
        )

    def labels(self) -> list[str]:
        query = sa.select(t.options.c.name).where(self.live(t.options.c.batch_id)).distinct()
        return sorted(self.connection.scalars(query))

    def question_id(self) -> int:
        query = sa.select(t.questions.c.id).filter_by(dataset_id=self.dataset_id)
        return self.connection.execute(query).scalar_one()

    def posts(self, *columns: sa.ColumnElement) -> sa.Select:
        query = sa.select(*columns).select_from(t.posts).where(self._ours(p.dataset_id, p.id))
        return query.where(self._if_gaps(self.since().is_not(None)))

    def of(self, table: sa.Table, *columns: sa.ColumnElement) -> sa.Select:
        """Select from a table whose rows each belong to a post and a batch."""
        query = sa.select(*columns or table.c).join_from(table, t.posts, table.c.post_id == p.id)
        counts = self.live(table.c.batch_id) & (table.c.batch_id >= self.since())
        return query.where(self._ours(p.dataset_id, p.id), self._if_gaps(counts))

    def log(self) -> sa.Select:
        """Select decisions, oldest first, with those that their reviewers have undone."""
        first = t.decisions.alias().c
        # The same rewrite may come in several uploads of a round's answers.
        repeated = sa.exists().where(
            first.token == d.token, first.id < d.id, self.live(first.batch_id)
        )
        return (
            sa.select(t.decisions)
            .where(self._ours(d.dataset_id, d.post_id), d.action != Action.UNDO)
            .where((d.batch_id == 0) | (self.live(d.batch_id) & ~repeated))
            .where(self._if_gaps(self._could_be_decided()))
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

    def _could_be_decided(self) -> sa.ColumnElement[bool]:
        """Whether a decision's post, and its label or implication, were there before it."""

        def in_time(batch_id: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
            return self.live(batch_id) & (batch_id <= d.last_batch_id)

        o, own, same = t.options.c, t.implications.alias().c, t.implications.alias().c
        post = sa.exists().where(p.id == d.post_id, self.since() <= d.last_batch_id)
        label = sa.exists().where(
            o.question_id == d.question_id, o.name == d.label, in_time(o.batch_id)
        )
        implication = sa.exists().where(
            *(own.id == d.implication_id, p.id == own.post_id, same.post_id == own.post_id),
            *(same.text == own.text, same.batch_id >= self.since(), in_time(same.batch_id)),
        )
        return post & ((d.label == "") | label) & (d.implication_id.is_(None) | implication)

    def _stale(self) -> sa.Label[int]:
        """1 where a batch or another decision from before a decision has since been undone."""
        undoing = t.decisions.alias().c
        earlier = sa.exists().where(
            undoing.post_id == d.post_id, d.id.between(undoing.undoes, undoing.id)
        )
        gap = d.last_batch_id >= min(self._gaps) if self._gaps else sa.false()
        return sa.case((gap | earlier, 1), else_=0).label("stale")

    def _if_gaps(
        self, exact: sa.ColumnElement, plain: sa.ColumnElement | None = None
    ) -> sa.ColumnElement:
        return exact if self._gaps else sa.true() if plain is None else plain

    def _ours(self, dataset: sa.Column, post: sa.Column) -> sa.ColumnElement[bool]:
        # The sum hides the dataset's index, which SQLite would otherwise walk from end to end.
        owner = dataset if self.post_ids is None else dataset + 0
        return (owner == self.dataset_id) & among(post, self.post_ids)


def not_undone() -> sa.ColumnElement[bool]:
    """Whether a decision's reviewer has let it stand."""
    return ~sa.exists().where(t.decisions.alias().c.undoes == d.id)
