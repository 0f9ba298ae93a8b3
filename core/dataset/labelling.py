"""The one rule for a post's label."""

from dataclasses import dataclass

import pandas as pd

from relook.core.choices import Action
from relook.core.dataset.questions import NO, NONE, Question
from relook.core.dataset.ratings import positions_of
from relook.core.dataset.votes import applicable, count_votes, in_force, majority


@dataclass(frozen=True)
class Labelling:
    label: pd.Series  # by post_id; empty for a post that has never had one
    tied: pd.Series  # its votes are level, and no decision gives its label
    votes: pd.DataFrame  # those that count
    uncounted: pd.DataFrame  # skips of a rating, and the ratings that they outvote
    counts: pd.DataFrame
    decisions: pd.DataFrame  # those that still stand
    deciding: pd.DataFrame  # by post_id, the one of them that gives the label


def label_posts(
    post_ids: pd.Index,
    question: Question,
    labels: list[str],
    votes: pd.DataFrame,
    decisions: pd.DataFrame,
) -> Labelling:
    """A reviewer's label, unless later votes have outvoted it. Otherwise the majority, and in a
    tie the label that the post had before.

    `votes` and `decisions` on labels are these posts' rows of a Record.
    """
    current = in_force(votes)
    is_counted = applicable(current, question)
    current, uncounted = current[is_counted], current[~is_counted]
    counts = count_votes(current, post_ids, labels)
    label = majority(counts, question)
    upheld = _upheld(decisions, current, label, question, labels)
    deciding = upheld[(upheld.label != "") | (upheld.action == Action.CLEAR)]
    deciding = deciding.drop_duplicates("post_id", keep="last").set_index("post_id")
    if len(deciding):
        label.loc[deciding.index] = deciding.label
    tied = (label == "") & counts.to_numpy().any(axis=1) & ~post_ids.isin(deciding.index)
    if tied.any():
        last = current[current.post_id.isin(post_ids[tied])].groupby("post_id").last()
        if any(map(len, earlier := _before(last, votes, decisions))):
            label.loc[last.index] = label_posts(last.index, question, labels, *earlier).label
    return Labelling(label, tied, current, uncounted, counts, upheld, deciding)


def as_of(
    batch_ids: pd.Series, votes: pd.DataFrame, decisions: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each of these posts' rows from before the batch that follows the one given for it."""
    return (
        votes[votes.batch_id <= votes.post_id.map(batch_ids)],
        decisions[decisions.last_batch_id <= decisions.post_id.map(batch_ids)],
    )


def _before(
    last: pd.DataFrame, votes: pd.DataFrame, decisions: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """These posts' rows from before their `last` votes.

    A round's answers in the dashboard come as one, however often they were counted meanwhile.
    """
    votes, decisions = as_of(last.batch_id - 1, votes, decisions)
    is_same_round = votes["round"] == votes.post_id.map(last["round"][last.entered])
    return votes[~(votes.entered & is_same_round)], decisions


def _upheld(
    decisions: pd.DataFrame,
    votes: pd.DataFrame,
    lead: pd.Series,
    question: Question,
    labels: list[str],
) -> pd.DataFrame:
    """Less any that later votes have outvoted or, for requests, answered.

    A rating is outvoted only by one that lies far from it.
    """
    if decisions.empty or not (votes.batch_id > decisions.last_batch_id.min()).any():
        return decisions
    pairs = decisions[["id", "post_id", "last_batch_id"]].merge(
        votes[["post_id", "batch_id", "label"]]
    )
    if (later := pairs[pairs.batch_id > pairs.last_batch_id]).empty:
        return decisions
    later_counts = count_votes(later.assign(post_id=later.id), pd.Index(decisions.id), labels)
    later_choice, overall_choice = majority(later_counts, question), lead.reindex(decisions.post_id)
    values = question.values(labels)
    chosen, later_place, overall_place = (
        positions_of(one, labels, values) for one in (decisions.label, later_choice, overall_choice)
    )
    outvoted = (abs(later_place - chosen) >= 1) & ~(abs(overall_place - chosen) < 1)
    nothing = ["", NO if question.option else NONE]
    applies = ~later_choice.isin(nothing).to_numpy() & ~overall_choice.isin(nothing[1:]).to_numpy()
    outvoted |= (decisions.action == Action.CLEAR).to_numpy() & applies
    answered = (decisions.action == Action.SEND) & decisions.id.isin(later.id)

    # What a reopening decision had replaced must not come back into force.
    reopened = decisions.id.where(outvoted).groupby(decisions.post_id).transform("max")
    return decisions[~answered & ~(decisions.id <= reopened)]
