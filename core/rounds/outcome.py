"""Did a round help?"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from relook.core.dataset.labelling import Labelling, label_posts
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.queues import current_run
from relook.core.rounds import remaining, yields
from relook.core.rounds.planning import FEWEST, Role, plan, priors_of
from relook.core.rounds.receipt import Receipt
from relook.core.signals.intervals import Estimate, mean_share
from relook.core.signals.posterior import updated
from relook.core.store import datasets
from relook.core.store.rounds import Round

SAMPLE = 10_000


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
    receipt: Receipt
    flagged: Group
    control: Group
    changes: pd.DataFrame  # id, role, before, after
    ties: int  # labels that the new votes brought level
    corrections: float  # the changes, less the chance that a larger panel would undo them
    expected: float  # by the plan, for as many votes as came back
    labels: int
    remaining: Estimate | None
    next_votes: int
    next_corrections: float

    @property
    def votes_per_correction(self) -> float | None:
        return self.receipt.votes / self.corrections if self.corrections >= 0.5 else None


def judge(round_: Round) -> Outcome:
    items, now = round_.items[round_.items.votes > 0], current_labels(round_.dataset)
    priors, most = priors_of(now, current_run(round_.dataset)), round_.settings.most_votes
    earlier, bought, both = _labellings(round_, items.index)
    before, new, after = (one.counts.to_numpy() for one in (earlier, bought, both))
    own_priors = priors[now.rows(items.index)]
    old, lead = (pd.Index(now.labels).get_indexer(labels) for labels in (items.label, both.label))
    current = now.posts.loc[items.index]
    # A reviewer's label outlasts the votes' majority.
    lead = np.where(current.decided & (current.shown_label.astype("str") == items.label), old, lead)
    # So does the label that a tie has kept, unless the round itself changed it first.
    lead = np.where(both.tied & (both.label == earlier.label), old, lead)
    changed = (lead >= 0) & (lead != old)
    control = (items.role == Role.CONTROL).to_numpy() & (old >= 0)
    flagged = items.role.isin([Role.FLAGGED, Role.SENT]).to_numpy() & (old >= 0)

    def group(own: np.ndarray) -> Group:
        votes = new[own].sum(axis=1)
        against = mean_share(1 - new[own, old[own]] / votes, votes)
        return Group(int(own.sum()), int(votes.sum()), mean_share(changed[own]), against)

    def belief(own: np.ndarray) -> np.ndarray:
        return remaining.belief_in_shifts(updated(own_priors, before)[own], old[own], new[own])

    labelled = np.flatnonzero(now.posts.majority.isin(now.labels) & ~now.posts.decided)
    still_wrong = None
    if control.sum() >= FEWEST:
        chosen = np.isin(labelled, now.rows(round_.items.index[round_.items.role != Role.CONTROL]))
        draws = _wrong(now, priors, labelled[chosen], belief(flagged), most)
        draws = draws + _wrong(now, priors, labelled[~chosen], belief(control), most)
        still_wrong = Estimate(*np.percentile(draws, [50, 2.5, 97.5]).tolist())

    gains = yields.corrections(
        updated(own_priors, after), before, after, yields.panels(before, most)
    )
    corrections = float(gains[before.any(axis=1) & changed].sum())
    expected = float(items.expected[items.votes >= items.wanted].sum())
    next_votes, next_expected = _another(round_) if len(items) else (0, 0.0)
    changes = items[["key", "role", "label"]].assign(after=np.array(now.labels)[lead])[changed]
    return Outcome(
        dataset=round_.dataset.name,
        receipt=Receipt.of(round_),
        flagged=group(flagged),
        control=group(control),
        changes=changes.set_axis(["id", "role", "before", "after"], axis=1).reset_index(drop=True),
        ties=int((both.tied & ~earlier.tied & (old >= 0)).sum()),
        corrections=corrections,
        expected=expected,
        labels=len(labelled),
        remaining=still_wrong,
        next_votes=next_votes,
        # Scaled by how this plan fared. The constants keep a handful of posts from swaying that.
        next_corrections=next_expected * (max(corrections, 0) + 3) / (expected + 3),
    )


def _labellings(round_: Round, post_ids: pd.Index) -> list[Labelling]:
    """By the votes before the round, by its own, and by both."""
    record = datasets.record(round_.dataset, post_ids)
    votes = record.votes
    earlier, bought = votes.id <= round_.last_vote_id, votes["round"] == round_.number
    return [
        label_posts(post_ids, record.question, record.labels, votes[some], record.decisions[:0])
        for some in (earlier, bought, earlier | bought)
    ]


def _another(round_: Round) -> tuple[int, float]:
    """The votes and expected corrections of a round like this one, planned now."""
    with suppress(RelookError):
        again = plan(round_.dataset, replace(round_.settings, rewrites=0))
        return again.votes, again.expected
    return 0, 0.0


def _wrong(
    now: CurrentLabels, priors: np.ndarray, rows: np.ndarray, belief: np.ndarray, most: int | None
) -> np.ndarray:
    some = rows[:: len(rows) // SAMPLE + 1]
    counts = now.counts.to_numpy()[some]
    labels = now.posts.majority.cat.codes.to_numpy(int)[some]
    known = updated(priors[some], counts), counts, labels, yields.panels(counts, most)
    return remaining.wrong_labels(belief, *known, len(rows))
