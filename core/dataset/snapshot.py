"""A dataset at one moment: imported rows with the reviewers' decisions laid over them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from relook.core.choices import Action
from relook.core.errors import RelookError, listed

STATUS = {
    Action.KEEP: "kept",
    Action.RELABEL: "relabelled",
    Action.CONTEST: "contested",
    Action.SEND: "sent",
    Action.REWRITE: "rewritten",
    Action.DROP: "dropped",
}
VOTER = ["post_id", "annotator", "seat"]
TIE, UNLABELLED = "(tie)", "(no label)"


@dataclass(frozen=True)
class Snapshot:
    """An empty string means none: no majority, no label, no decision.

    posts, by post_id: key, text, context, split, metadata, majority, imported (the majority
        without rounds), label, decided (whether a decision gave the label), decider, tied,
        status, reviewer, note, conflict
    counts, by post_id: one column of vote counts per label
    votes: id, post_id, annotator, label, metadata, round; only each voter's latest
    implications, by implication_id: post_id, text, target, author, status, reviewer, note,
        conflict
    """

    posts: pd.DataFrame
    counts: pd.DataFrame
    votes: pd.DataFrame
    implications: pd.DataFrame

    @property
    def labels(self) -> list[str]:
        return list(self.counts.columns)

    @property
    def live_implications(self) -> pd.DataFrame:
        return self.implications[self.implications.status != "dropped"]

    def shown_labels(self) -> pd.Series:
        """Each post's label, or the reason why it has none."""
        posts = self.posts
        return posts.label.mask(posts.label == "", UNLABELLED).mask(posts.tied, TIE)

    def readable_posts(self) -> pd.DataFrame:
        return self.posts.assign(shown_label=self.shown_labels(), votes=self.tallies())

    def metadata_column(self, name: str) -> list[str]:
        columns = metadata_table(self.posts.metadata)
        if name not in columns:
            others = (
                f"They have {listed(sorted(columns))}."
                if columns.shape[1]
                else "Import it with them."
            )
            raise RelookError(f"The posts have no extra column named {name!r}. {others}")
        return columns[name].tolist()

    def tallies(self) -> pd.Series:
        in_words = cache(partial(tally, labels=self.labels))
        words = [in_words(row[1:]) for row in self.counts.itertuples(name=None)]
        return pd.Series(words, index=self.counts.index, dtype="str")


def metadata_table(cells: pd.Series) -> pd.DataFrame:
    """The user's own columns, from a JSON object for each row. Equal objects are read once."""
    codes, distinct = pd.factorize(cells)
    records = json.loads(f"[{','.join(cell or '{}' for cell in distinct.tolist())}]")
    table = pd.DataFrame(records, range(len(records)), dtype="str").fillna("")
    return table.iloc[codes].reset_index(drop=True)


def with_context(posts: pd.DataFrame) -> pd.Series:
    """The post comes first, so that its words keep their places."""
    return posts.text.mask(posts.context != "", posts.text + "\n> " + posts.context)


def tally(counts: Iterable[int], labels: list[str]) -> str:
    """Votes in words, such as "2 for hostile, 1 for harmless"."""
    most_first = sorted(zip(counts, labels, strict=True), key=lambda pair: -pair[0])
    return ", ".join(f"{count} for {label}" for count, label in most_first if count)


def derive(
    labels: list[str],
    posts: pd.DataFrame,
    votes: pd.DataFrame,
    implications: pd.DataFrame,
    decisions: pd.DataFrame,
) -> Snapshot:
    """Work out current labels from all votes and the decisions not undone, both oldest first."""
    imported = votes[votes["round"] == 0] if votes["round"].any() else None
    votes = votes.drop_duplicates(VOTER, keep="last")
    counts = count_votes(votes, posts.index, labels)
    posts = posts.assign(majority=majority(counts), imported=lambda own: own.majority)
    if imported is not None:
        imported = imported.drop_duplicates(VOTER, keep="last")
        posts["imported"] = majority(count_votes(imported, posts.index, labels))
    posts["leak_accepted"] = posts.index.isin(decisions.post_id[decisions.action == Action.ACCEPT])
    on_posts = _still_standing(decisions, votes, posts.majority, labels)
    labelling = _labelling(on_posts)
    posts["decider"] = labelling.reviewer.reindex(posts.index, fill_value="")
    posts = posts.assign(
        label=_labels(posts.majority, labelling), decided=posts.index.isin(labelling.index)
    )
    posts["tied"] = (posts.label == "") & (counts.sum(axis=1) > 0)

    on_implications = decisions[
        (decisions.action != Action.SKIP) & decisions.implication_id.notna()
    ]
    rewrites = _latest(on_implications[on_implications.text != ""], "implication_id").text
    implications = implications.assign(
        text=rewrites.reindex(implications.index).fillna(implications.text).astype("str"),
    )
    return Snapshot(
        _with_status(posts, on_posts, "post_id"),
        counts,
        votes.drop(columns="seat"),
        _with_status(implications, on_implications, "implication_id"),
    )


def labels_now(
    labels: list[str], post_ids: pd.Index, votes: pd.DataFrame, decisions: pd.DataFrame
) -> pd.Series:
    """The `label` column of `derive` alone, in a fraction of its time."""
    votes = votes.drop_duplicates(VOTER, keep="last")
    lead = majority(count_votes(votes, post_ids, labels))
    if decisions.empty:
        return lead
    return _labels(lead, _labelling(_still_standing(decisions, votes, lead, labels)))


def count_votes(votes: pd.DataFrame, post_ids: pd.Index, labels: list[str]) -> pd.DataFrame:
    counts = np.zeros((len(post_ids), len(labels)), dtype=np.int64)
    cells = post_ids.get_indexer(votes.post_id), pd.Index(labels).get_indexer(votes.label)
    np.add.at(counts, cells, 1)
    return pd.DataFrame(counts, index=post_ids, columns=labels)


def leading(counts: np.ndarray) -> np.ndarray:
    """Each row's column with the most votes, or -1 for a tie or no votes."""
    lead, most = np.full(len(counts), -1), np.zeros(len(counts), counts.dtype)
    for label, votes in enumerate(counts.T):
        lead = np.where(votes > most, label, np.where(votes == most, -1, lead))
        most = np.maximum(most, votes)
    return lead


def majority(counts: pd.DataFrame) -> pd.Series:
    """The label with the most votes; empty for a tie or no votes."""
    names = np.array([*counts.columns, ""], dtype=object)
    return pd.Series(names[leading(counts.to_numpy())], counts.index, dtype="str")


def _still_standing(
    decisions: pd.DataFrame, votes: pd.DataFrame, lead: pd.Series, labels: list[str]
) -> pd.DataFrame:
    """Those on posts, less any that later votes have outvoted or, for requests, answered."""
    aside = decisions.action.isin([Action.SKIP, Action.ACCEPT])
    decisions = decisions[~aside & decisions.implication_id.isna()]
    if decisions.empty or not (votes.id > decisions.last_vote_id.min()).any():
        return decisions
    pairs = decisions[["id", "post_id", "last_vote_id"]].merge(
        votes[["id", "post_id", "label"]], on="post_id", suffixes=("", "_of_vote")
    )
    later = pairs[pairs.id_of_vote > pairs.last_vote_id]
    later_counts = count_votes(later.assign(post_id=later.id), pd.Index(decisions.id), labels)
    later_choice = majority(later_counts).to_numpy()
    overall_choice = lead.reindex(decisions.post_id).to_numpy()
    chosen = decisions.label.to_numpy()
    outvoted = (chosen != "") & (later_choice != "") & (later_choice != chosen)
    outvoted &= overall_choice != chosen
    answered = (decisions.action == Action.SEND) & decisions.id.isin(later.id)

    # What a reopening decision had replaced must not come back into force.
    reopened = decisions.id.where(outvoted).groupby(decisions.post_id).transform("max")
    return decisions[~answered & ~(decisions.id <= reopened)]


def _labelling(decisions: pd.DataFrame) -> pd.DataFrame:
    return _latest(decisions[decisions.label != ""], "post_id")


def _labels(lead: pd.Series, labelling: pd.DataFrame) -> pd.Series:
    return labelling.label.reindex(lead.index).fillna(lead).astype("str")


def _latest(decisions: pd.DataFrame, subject: str) -> pd.DataFrame:
    return decisions.drop_duplicates(subject, keep="last").set_index(subject)


def _with_status(subjects: pd.DataFrame, decisions: pd.DataFrame, subject: str) -> pd.DataFrame:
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
    # Keeping a label agrees with changing to it.
    last = last.assign(action=last.action.mask(last.label != "", ""))
    outcomes = last.drop_duplicates([subject, "action", "label", "text"])[subject]
    return outcomes[outcomes.duplicated()]
