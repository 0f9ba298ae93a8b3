"""Did a round help?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.choices import CONTRADICTIONS
from relook.core.dataset.labelling import Labelling, label_posts
from relook.core.dataset.questions import NO, SEPARATOR
from relook.core.dataset.round_settings import MAY_STOP, Role
from relook.core.dataset.votes import applicable, count_votes
from relook.core.review import all_questions
from relook.core.rounds import remaining, yields
from relook.core.rounds.advice import NextRound, next_round
from relook.core.rounds.beliefs import Beliefs, joined_labels
from relook.core.rounds.plans import FEWEST
from relook.core.rounds.receipt import Receipt, terms
from relook.core.signals.intervals import Estimate, mean_share
from relook.core.signals.posterior import updated
from relook.core.store import datasets
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import Round

SAMPLE = 10_000
DAMPING = 3  # corrections, so that a handful of posts does not sway the advice


@dataclass(frozen=True)
class Group:
    """The flagged or the control posts that had a label and got a vote."""

    posts: int
    votes: int
    changed: Estimate
    against: Estimate  # a post's share of new votes against its label, however many it got


@dataclass(frozen=True)
class Outcome:
    dataset: str
    question: str
    terms: str  # whether it is open and blind, and what its plan expected
    receipt: Receipt
    flagged: Group
    control: Group
    changes: pd.DataFrame  # id, role, before, after
    ties: int  # labels that the new votes brought level
    corrections: float  # the changes, less the chance that a larger panel would undo them
    expected: float  # by the plan, for as many votes as came back
    labels: int
    remaining: Estimate | None
    following: NextRound
    with_more: NextRound | None  # if that is for too few annotators, one with all that it needs
    others: dict[str, int]  # by each other question, the posts on which the round changed a label
    contradictions: int  # the round's posts whose answers now break a pattern

    @property
    def fared(self) -> float:
        """Corrections for each that was expected."""
        return (max(self.corrections, 0) + DAMPING) / (self.expected + DAMPING)

    @property
    def next_corrections(self) -> float:
        return self.following.in_reach * self.fared

    @property
    def votes_per_correction(self) -> float | None:
        return self.receipt.votes / self.corrections if self.corrections >= 0.5 else None


def measure(round_: Round) -> Outcome:
    """On the question that it was planned for. A post changes if any of its options does."""
    dataset, answers = round_.dataset, round_.answers
    votes = answers[(answers.label != "") & (answers.question_id == dataset.question.id)]
    items = round_.items[
        round_.items.index.isin(votes.post_id[applicable(votes, dataset.question)])
    ]
    every = [_Measured(round_, items, beliefs) for beliefs in Beliefs.of_each_option(dataset)]
    changed = np.any([one.changed for one in every], axis=0)
    had_label = np.any([one.had_label for one in every], axis=0)
    control = (items.role == Role.CONTROL).to_numpy() & had_label
    flagged = items.role.isin([Role.FLAGGED, Role.CHOSEN, Role.SENT]).to_numpy() & had_label

    def group(own: np.ndarray) -> Group:
        votes = every[0].new[own].sum(axis=1)
        against = mean_share(np.max([one.against[own] for one in every], axis=0), votes)
        return Group(int(own.sum()), int(votes.sum()), mean_share(changed[own]), against)

    still_wrong = None
    if control.sum() >= FEWEST:
        draws = np.sum([one.still_wrong(flagged, control) for one in every], axis=0)
        still_wrong = Estimate(*np.percentile(draws, [50, 2.5, 97.5]).tolist())
    corrections = sum(one.corrections for one in every)
    # Corrections and expectations must be of the same votes, however many came.
    as_answered = np.sum([one.expected() for one in every], axis=0)
    expected = float(items.expected.where(items.votes == items.wanted, as_answered).sum())
    receipt = Receipt.of(round_)
    following = next_round(round_) if len(items) else NextRound()
    with_more = None
    if len(items) and receipt.is_short_handed:
        following, with_more = next_round(round_, len(receipt.annotators)), following
    after = joined_labels({one.now.dataset.question.option: one.label for one in every})
    changes = items[["key", "role", "label"]].assign(after=after)[changed]
    changes = changes.set_axis(["id", "role", "before", "after"], axis=1).reset_index(drop=True)
    return Outcome(
        dataset=dataset.name,
        question=dataset.question.name,
        terms=terms(round_),
        receipt=receipt,
        flagged=group(flagged),
        control=group(control),
        changes=changes.assign(
            **{n: changes[n].str.replace(SEPARATOR, "; ") for n in ("before", "after")}
        ),
        ties=int(np.any([one.newly_tied for one in every], axis=0).sum()),
        corrections=corrections,
        expected=expected,
        labels=sum(len(one.labelled) for one in every),
        remaining=still_wrong,
        following=following,
        with_more=with_more,
        others={
            one.name: _changed(round_, dataset.about(one))
            for one in dataset.questions
            if one != dataset.question
        },
        contradictions=_contradictions(round_),
    )


class _Measured:
    """One question or option. Its arrays have a row for each of the `items` that got a vote."""

    def __init__(self, round_: Round, items: pd.DataFrame, beliefs: Beliefs) -> None:
        self.round, self.beliefs, now = round_, beliefs, beliefs.current
        self.now, self.priors = now, beliefs.priors[now.rows(items.index)]
        earlier, bought, both = _labellings(round_, now.dataset, items.index)
        self.before, self.new, after = (one.counts.to_numpy() for one in (earlier, bought, both))
        current, planned = now.posts.loc[items.index], now.dataset.question.seen(items.label)
        if now.dataset.question.option:  # a whole answer cannot say that one option was tied
            planned = planned.mask((planned == NO) & (earlier.label == "") & ~current.decided, "")
        old, lead = (pd.Index(now.labels).get_indexer(labels) for labels in (planned, both.label))
        # A reviewer's label outlasts the votes' majority.
        lead = np.where(current.decided & (current.shown_label.astype("str") == planned), old, lead)
        # So does the label that a tie has kept, unless the round itself changed it first.
        lead = np.where(both.tied & (both.label == earlier.label), old, lead)
        self.old, self.had_label, self.changed = old, old >= 0, (lead >= 0) & (lead != old)
        self.label = pd.Series(np.array([*now.labels, ""])[lead], items.index, "str")
        self.newly_tied = both.tied & ~earlier.tied & self.had_label
        sample = self.new
        if round_.settings.stop_early:
            votes = _before_the_stop(bought.votes, items)
            sample = count_votes(votes, items.index, now.labels).to_numpy()
        self.against = yields.against(sample, old, now.values) * self.had_label
        self.labelled = np.flatnonzero(now.posts.majority.isin(now.labels) & ~now.posts.decided)
        self.movable = self.before.any(axis=1) & ~current.decided.to_numpy()
        self.panels = panels = yields.panels(self.before, round_.settings.most_votes)
        gains = yields.corrections(
            updated(self.priors, after, now.values), self.before, after, panels, now.values
        )
        self.corrections = float(gains[self.before.any(axis=1) & self.changed].sum())

    def expected(self) -> np.ndarray:
        """What the plan would have expected from the number of votes that each post got."""
        values, room = self.now.values, self.panels - self.before.sum(axis=1)
        alpha = updated(self.priors, self.before, values)
        gains = yields.expected_corrections(alpha, self.before, self.panels, values)
        votes = np.minimum(self.new.sum(axis=1), room.clip(max=yields.MOST_NEW))
        return gains[np.arange(len(gains)), votes] * self.movable

    def still_wrong(self, flagged: np.ndarray, control: np.ndarray) -> np.ndarray:
        items, labelled = self.round.items, self.labelled
        chosen = np.isin(labelled, self.now.rows(items.index[items.role != Role.CONTROL]))
        return self._wrong(labelled[chosen], flagged) + self._wrong(labelled[~chosen], control)

    def _wrong(self, rows: np.ndarray, like: np.ndarray) -> np.ndarray:
        """Draws of the number among these rows of all posts, going by the items that are `like`."""
        own, values = like & self.had_label, self.now.values
        alpha = updated(self.priors, self.before, values)[own]
        belief = remaining.belief_in_shifts(alpha, self.old[own], self.new[own], values)
        some = rows[:: len(rows) // SAMPLE + 1]
        counts = self.beliefs.counts[some]
        labels = self.now.posts.majority.cat.codes.to_numpy(int)[some]
        panels = yields.panels(counts, self.round.settings.most_votes)
        return remaining.wrong_labels(
            belief, self.beliefs.alpha[some], counts, labels, panels, len(rows), values
        )


def _before_the_stop(votes: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """The vote that stops a post is always for the winner, while the others are a fair sample.

    Their share is the unbiased estimate of Girshick, Mosteller and Savage (1946).
    """
    is_last = votes.post_id.duplicated() & ~votes.post_id.duplicated(keep="last")
    return votes[~(is_last & votes.post_id.map(items.role).isin(MAY_STOP))]


def _labellings(round_: Round, part: Dataset, post_ids: pd.Index) -> list[Labelling]:
    """By the votes before the round, by its own, and by both."""
    record = datasets.record(part, post_ids)
    votes = record.votes
    earlier, bought = votes.id <= round_.last_vote_id, votes["round"] == round_.number
    # Votes that were counted again have new ids.
    earlier |= votes.entered & (votes.batch_id <= round_.last_batch_id)
    return [
        label_posts(post_ids, record.question, record.labels, votes[some], record.decisions[:0])
        for some in (earlier, bought, earlier | bought)
    ]


def _changed(round_: Round, question: Dataset) -> int:
    labellings = (_labellings(round_, one, round_.items.index) for one in question.each_option())
    return int(np.any([old.label != new.label for old, _, new in labellings], axis=0).sum())


def _contradictions(round_: Round) -> int:
    review = all_questions.reviews(round_.dataset.first).get(CONTRADICTIONS)
    return int(review.open_items().post_id.isin(round_.items.index).sum()) if review else 0
