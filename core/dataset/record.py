"""What was stored about some posts. Everything that Relook shows is worked out from this."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from relook.core.choices import Concern
from relook.core.dataset.corpus import Additions
from relook.core.dataset.questions import Question


class Revision(NamedTuple):
    """While this stays the same, so does a dataset."""

    batches: tuple[int, ...]  # the ids of those that are not undone
    decision: int  # the id of the last entry in the log

    @classmethod
    def of(cls, stored: Any) -> Revision:
        return cls(tuple(stored[0]), stored[1])


@dataclass(frozen=True)
class Record:
    """Rows of the batches and decisions that are not undone, oldest first.

    posts, by post_id: key, text, context, split, metadata, as their first batch gave them
    fields: post_id, context, split, metadata, as later batches gave them
    votes: id, batch_id, post_id, annotator, label, metadata, round, adds, entered (whether it
        was given in the dashboard) and stored_in (its batch, or the one that has replaced that)
    implications: id, post_id, text, target, author; a text that recurs has one id
    decisions: most columns of their table, and stale (1 if something before it is undone)
    """

    question: Question  # that its labels, votes and decisions on labels are of
    labels: list[str]
    posts: pd.DataFrame
    fields: pd.DataFrame
    votes: pd.DataFrame
    implications: pd.DataFrame
    decisions: pd.DataFrame

    def only(self, post_ids: pd.Series) -> Record:
        tables = self.fields, self.votes, self.implications, self.decisions
        rows = (table[table.post_id.isin(post_ids)] for table in tables)
        return Record(
            self.question, self.labels, self.posts[self.posts.index.isin(post_ids)], *rows
        )

    def about(self, part: Question) -> Record:
        """One option of its question, which takes several answers."""
        votes = self.votes.assign(label=part.seen(self.votes.label))
        own = {"votes": votes, "decisions": decisions_about(part, self.decisions)}
        return replace(self, question=part, labels=part.outcomes(()), **own)

    def up_to(self, decision_id: int) -> Record:
        return replace(self, decisions=self.decisions[self.decisions.id <= decision_id])

    def plus(self, votes: pd.DataFrame) -> Record:
        """As it would be after one more batch, with these answers to its question."""
        batch_id = 1 + max(
            rows.to_numpy().max(initial=0)
            for rows in (self.votes.batch_id, self.decisions.last_batch_id)
        )
        labels = self.question.outcomes({*self.labels, *votes.label.unique()})
        return replace(
            self, labels=labels, votes=_appended(self.votes, votes.assign(batch_id=batch_id))
        )

    def plus_import(self, rows: Additions) -> Record:
        return replace(
            self.plus(rows.votes.assign(round=0, entered=False)),
            fields=pd.concat([self.fields, rows.fields]),
            implications=_appended(self.implications, rows.implications),
        )


def decisions_about(part: Question, decisions: pd.DataFrame) -> pd.DataFrame:
    """One without an option is from before the question took several answers, and is on all."""
    own = decisions[(decisions.concern != Concern.LABEL) | decisions.option.isin(["", part.option])]
    return own.assign(label=own.label.where(own.option != "", part.seen(own.label)))


def _appended(stored: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    first = stored.id.to_numpy().max(initial=0) + 1
    return pd.concat([stored, rows.assign(id=range(first, first + len(rows)))], ignore_index=True)
