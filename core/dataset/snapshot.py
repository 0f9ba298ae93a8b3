"""A dataset at one moment: imported rows with the reviewers' decisions laid over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from relook.core.choices import Action, Concern
from relook.core.dataset import fields
from relook.core.dataset.labelling import Labelling, as_of, label_posts
from relook.core.dataset.questions import Question
from relook.core.dataset.record import Record
from relook.core.dataset.votes import majority, tally
from relook.core.errors import RelookError, listed

STATUS = {
    Action.KEEP: "kept",
    Action.RELABEL: "relabelled",
    Action.CONTEST: "contested",
    Action.SEND: "sent",
    Action.CLEAR: "cleared",
    Action.REWRITE: "rewritten",
    Action.DROP: "dropped",
}
TIE, UNLABELLED = "(tie)", "(no label)"


@dataclass(frozen=True)
class Snapshot:
    """An empty string means none: no label, no decision.

    posts, by post_id: key, text, context, split, metadata, label, tied, majority (the label
        without decisions), imported (without rounds either), decided (whether a decision gave
        the label), decider, status, reviewer, note, conflict, leak_accepted, pattern_allowed
    counts, by post_id: one column of vote counts per label
    votes: those of the Record that count
    uncounted: skips of a rating, and the ratings that they outvote
    implications, by implication_id: post_id, text, imported (the text without decisions),
        rewriter, target, author, status, reviewer, note, conflict
    """

    posts: pd.DataFrame
    counts: pd.DataFrame
    votes: pd.DataFrame
    uncounted: pd.DataFrame
    implications: pd.DataFrame
    question: Question

    @classmethod
    def of(cls, record: Record) -> Snapshot:
        posts, log = fields.updated(record.posts, record.fields), record.decisions
        on_labels, on_leaks, on_implications = (
            log[log.concern == one] for one in (Concern.LABEL, Concern.LEAK, Concern.IMPLICATION)
        )
        on_labels = on_labels[on_labels.option.isin(["", record.question.option])]
        now = label_posts(posts.index, record.question, record.labels, record.votes, on_labels)
        posts = posts.assign(
            label=now.label,
            tied=now.tied,
            **_by_votes_alone(record, now),
            decided=posts.index.isin(now.deciding.index),
            decider=now.deciding.reviewer.reindex(posts.index, fill_value=""),
            leak_accepted=posts.index.isin(on_leaks.post_id),
            pattern_allowed=posts.index.isin(_allowed(log, on_labels, now.votes)),
        )
        upheld = _kept_or_relabelled(record, on_labels, now)
        return cls(
            _with_status(posts, upheld, "post_id"),
            now.counts,
            now.votes,
            now.uncounted,
            _implications(record.implications, on_implications),
            record.question,
        )

    @property
    def labels(self) -> list[str]:
        return self.question.listed(self.counts.columns)

    @property
    def values(self) -> np.ndarray | None:
        return self.question.values(self.labels)

    @property
    def given_votes(self) -> pd.DataFrame:
        """Each voter's latest, counted or not."""
        return pd.concat([self.votes, self.uncounted]).sort_index()

    @property
    def live_implications(self) -> pd.DataFrame:
        return self.implications[self.implications.status != "dropped"]

    def shown_labels(self, column: str = "label") -> pd.Series:
        """Each post's label, or the reason why it has none."""
        labels = self.posts[column]
        tied = self.posts.tied if column == "label" else self.counts.any(axis=1)
        return labels.mask(labels == "", np.where(tied, TIE, UNLABELLED))

    def readable_posts(self, quoted: bool = False) -> pd.DataFrame:
        """Pages quote the labels in `votes`, and files do not."""
        return self.posts.assign(shown_label=self.shown_labels(), votes=self.tallies(quoted))

    def metadata_column(self, name: str) -> list[str]:
        columns = fields.metadata_table(self.posts.metadata)
        if name not in columns:
            others = (
                f"They have {listed(sorted(columns))}."
                if columns.shape[1]
                else "Import it with them."
            )
            raise RelookError(f"The posts have no extra column named {name!r}. {others}")
        return columns[name].tolist()

    def tallies(self, quoted: bool = False) -> pd.Series:
        in_words = cache(partial(tally, labels=self.labels, quoted=quoted))
        words = [in_words(row[1:]) for row in self.counts.itertuples(name=None)]
        return pd.Series(words, index=self.counts.index, dtype="str")


def _allowed(log: pd.DataFrame, on_labels: pd.DataFrame, votes: pd.DataFrame) -> pd.Series:
    """Posts whose answers a reviewer saw together, with no later vote or decision on this one."""
    if (seen := log[log.concern == Concern.PATTERN]).empty:
        return seen.post_id
    decided = seen.post_id.map(on_labels.groupby("post_id").id.max())
    voted = seen.post_id.map(votes.groupby("post_id").batch_id.max())
    return seen.post_id[~(decided > seen.id) & ~(voted > seen.last_batch_id)]


def _by_votes_alone(record: Record, now: Labelling) -> dict[str, pd.Series]:
    """`majority` and `imported`. Only the posts on which they can differ are labelled again."""

    def again(known: pd.Series, differ: np.ndarray, votes: pd.DataFrame) -> pd.Series:
        if not differ.any():
            return known
        own = votes[votes.post_id.isin(post_ids[differ])]
        fresh = label_posts(
            post_ids[differ], record.question, record.labels, own, record.decisions[:0]
        )
        return known.mask(differ, fresh.label)

    votes, post_ids = record.votes, now.label.index
    reviewed, lead = post_ids.isin(record.decisions.post_id), majority(now.counts, record.question)
    voted = again(now.label.mask(reviewed, lead), reviewed & (lead == "").to_numpy(), votes)
    bought = votes["round"] > 0
    imported = again(voted, post_ids.isin(votes.post_id[bought]), votes[~bought])
    return {"majority": voted, "imported": imported}


def _kept_or_relabelled(record: Record, on_labels: pd.DataFrame, now: Labelling) -> pd.DataFrame:
    """Judged anew where an undo may have changed the label that a decision met."""
    if (deciding := now.deciding[(now.deciding.stale == 1) & (now.deciding.label != "")]).empty:
        return now.decisions
    before = on_labels[on_labels.id < on_labels.post_id.map(deciding.id)]
    rows = as_of(deciding.last_batch_id, record.votes, before)
    kept = (
        label_posts(deciding.index, record.question, record.labels, *rows).label == deciding.label
    )
    actions = pd.Series(np.where(kept, Action.KEEP, Action.RELABEL), deciding.id)
    return now.decisions.assign(action=now.decisions.id.map(actions).fillna(now.decisions.action))


def _implications(rows: pd.DataFrame, decisions: pd.DataFrame) -> pd.DataFrame:
    """To keep one is to choose the wording that the reviewer saw."""
    rows = rows.drop_duplicates(["post_id", "text"]).set_index("id").rename_axis("implication_id")
    rows = rows.assign(imported=rows.text, rewriter="")
    if decisions.empty:
        return _with_status(rows, decisions, "implication_id")
    rewrites = _latest(decisions[decisions.text != ""], "implication_id").reviewer
    decisions = decisions.assign(
        text=decisions.text.mask(decisions.action == Action.KEEP, decisions.wording)
    )
    chosen = _latest(decisions[decisions.text != ""], "implication_id").text
    rows = rows.assign(
        text=chosen.reindex(rows.index).fillna(rows.text).astype("str"),
        rewriter=rewrites.reindex(rows.index, fill_value=""),
    )
    return _with_status(rows, decisions, "implication_id")


def _latest(decisions: pd.DataFrame, subject: str) -> pd.DataFrame:
    return decisions.drop_duplicates(subject, keep="last").set_index(subject)


def _with_status(subjects: pd.DataFrame, decisions: pd.DataFrame, subject: str) -> pd.DataFrame:
    if decisions.empty:
        return subjects.assign(status="", reviewer="", note="", conflict=False)
    latest = _latest(decisions, subject)
    columns = latest.assign(status=latest.action.map(STATUS))[["status", "reviewer", "note"]]
    subjects = subjects.join(columns.astype("str").reindex(subjects.index, fill_value=""))
    return subjects.assign(conflict=subjects.index.isin(_conflicts(decisions, subject)))


def _conflicts(decisions: pd.DataFrame, subject: str) -> Iterable[int]:
    """Where reviewers' last words differ, and nobody has decided since with them in view."""
    if decisions.reviewer.nunique() < 2:
        return []
    unseen = decisions[decisions.id > decisions.groupby(subject).seen.transform("max")]
    last = unseen.drop_duplicates([subject, "reviewer"], keep="last")
    # Keeping a label or a wording agrees with changing to it.
    last = last.assign(action=last.action.mask((last.label != "") | (last.text != ""), ""))
    outcomes = last.drop_duplicates([subject, "action", "label", "text"])[subject]
    return outcomes[outcomes.duplicated()]
