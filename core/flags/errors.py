"""Likely wrong labels: would a larger panel choose another one?

A direction is a label and its rival, the label that would replace it. Each is judged on its own.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset import ratings
from relook.core.flags import noise
from relook.core.flags.error_reasons import reasons
from relook.core.flags.outlook import Outlook, outlook
from relook.core.flags.queue import PostScore, Queue, worst_first
from relook.core.signals import calibration
from relook.core.signals.folds import MIN_REPEATED_POSTS
from relook.core.signals.posterior import updated

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment

FLAG_FROM = 0.25
REVIEWERS_VOTES = 5  # that a reviewer's label on an identical post counts as


def score(assessment: Assessment) -> pd.DataFrame:
    """It is the majority that is scored, so that a flag is there again if a decision is undone."""
    posts, names = assessment.snapshot.posts, assessment.snapshot.labels
    duplicates, clusters, priors = assessment.duplicates, assessment.clusters, assessment.priors
    majority, current = (pd.Index(names).get_indexer(posts[n]) for n in ("majority", "label"))
    rows = np.flatnonzero((majority >= 0) & np.isfinite(priors).all(axis=1))
    labels, priors, owed = majority[rows], priors[rows], assessment.owed[rows]
    weighed = (duplicates.counts + REVIEWERS_VOTES * duplicates.reviewed)[rows]
    values, votes = assessment.snapshot.values, weighed.sum(axis=1)
    guessed = assessment.guessed[rows]
    panel = outlook(updated(priors - owed - guessed, weighed, values), weighed, labels, values)
    chances = priors / priors.sum(axis=1, keepdims=True)

    followers = np.zeros(len(posts), dtype=int)
    followers[clusters.anchors] = np.bincount(clusters.membership) - 1
    twins = duplicates.twins.twin[duplicates.twins.conflict]
    twin_labels = np.full(len(posts), -1)
    twin_labels[twins.index] = current[twins]
    nearby = current[assessment.nearest[rows]]
    items = pd.DataFrame(
        {
            "score": panel.chances,
            "label": labels,
            "rival": panel.suggested,
            "direction": panel.directions,
            "turn": panel.turns,
            "ratio": noise.likelihood_ratios(chances, panel.own, panel.rivals),
            "checked": _checked_labels(assessment)[labels],
            "votes": votes,
            "bias": (owed * panel.supporting).sum(axis=1).clip(min=0),
            "guessed": (guessed * panel.supporting).any(axis=1),
            "decided": posts.decided.to_numpy()[rows],
            "followers": followers[rows],
            "alike": (np.take_along_axis(panel.rivals, nearby, axis=1) & (nearby >= 0)).sum(axis=1),
            "twin_label": twin_labels[rows],
            "row": rows,
        }
    )
    items["flagged"] = _flagged(items, chances, panel) & panel.in_doubt
    # A model with no skill would only flag the rarer labels.
    items["flagged"] &= assessment.skilled | ratings.any_at_odds(duplicates.counts[rows], values)
    items = items.assign(
        reason=reasons(items, panel.rivals, assessment),
        from_label=pd.Categorical.from_codes(labels, names, ordered=values is not None),
        to_label=pd.Categorical.from_codes(panel.suggested, names, ordered=values is not None),
    )
    items = _in_turn(items.set_axis(posts.index[rows]))
    items = items[["score", "flagged", "from_label", "to_label", "reason"]]
    return items.join(pd.Series(posts.index[twins], posts.index[twins.index], name="twin_id"))


def check(assessment: Assessment) -> dict[str, Any]:
    examples, scored = assessment.examples, assessment.items("errors").from_label.unique()
    checked = _checked_labels(assessment)[scored.codes]
    if not checked.any():
        unskilled = calibration.NO_SKILL if examples.can_learn else calibration.ONE_LABEL
        return {"lacking": calibration.SINGLE_VOTES if assessment.skilled else unskilled}
    bins = calibration.error_reliability(examples, assessment.priors)
    return {"lacking": "", "reliability": bins, "unchecked_labels": scored[~checked].tolist()}


def _checked_labels(assessment: Assessment) -> np.ndarray:
    """Whether enough posts with several votes show how far annotators differ over each label."""
    examples = assessment.examples
    near = ~ratings.at_odds(examples.votes.shape[1], examples.values)
    shown = (examples.votes[examples.fitted & examples.repeated] @ near.astype(float) > 0).sum(
        axis=0
    )
    return assessment.skilled & examples.can_learn_disagreement & (shown >= MIN_REPEATED_POSTS)


def _flagged(items: pd.DataFrame, chances: np.ndarray, panel: Outlook) -> np.ndarray:
    """In each direction, the worst of its posts, as many as are wrong."""
    flagged, labels = np.zeros(len(items), dtype=bool), items.label.to_numpy()
    chances = np.asfortranarray(chances)
    lone = (items.votes == 1) & ~items.checked
    for (_, is_lone), own in items.groupby(["direction", lone]):
        scores, rows = own.score.to_numpy(), own.index.to_numpy()
        if is_lone:
            sides = panel.sides(rows)
            # As two labels, which the posts with neither lack.
            two = np.column_stack([chances[:, side].sum(axis=1) for side in sides])
            which = np.select([side[labels] for side in sides], [0, 1], -1)
            # A doubted vote may also be explained by who cast it.
            supported = (chances[rows] * panel.supporting[rows]).sum(axis=1)
            bias = (own.bias / (own.bias + supported))[scores >= 0.5].sum()
            wrong = max(noise.wrong_votes(two, which, rows, 0, 1), round(bias))
            flagged[rows] = scores >= _cut(scores, wrong)
        else:
            undecided = scores[~own.decided]
            cut = min(_cut(scores, scores.sum()), _cut(undecided, undecided.sum()))
            flagged[rows] = scores >= max(cut, FLAG_FROM)
    weighty = (items.followers > 0) & (~lone | (items.ratio >= noise.DOUBTFUL))
    return flagged | ((weighty | (items.twin_label >= 0)) & (items.score >= FLAG_FROM))


def _cut(scores: np.ndarray, wrong: float) -> float:
    """The score that this many labels reach."""
    return np.sort(scores)[::-1][: round(wrong)].min(initial=np.inf)


def _in_turn(items: pd.DataFrame) -> pd.DataFrame:
    """Each direction's worst flag, then each one's second, and after the flags the rest."""
    items = worst_first(items)
    turn = items.groupby(["turn", "flagged"]).cumcount().where(items.flagged, len(items))
    return items.iloc[np.argsort(turn.to_numpy(), kind="stable")]


QUEUE = Queue(
    name="errors",
    title="Likely wrong labels",
    question="Would a larger panel choose another label?",
    when_empty="Finding wrong labels needs several posts, with two or more labels among them.",
    score=score,
    calibration=check,
    score_means="chance that the label is wrong",
    post_score=PostScore(
        column="error_score",
        flag_column="flagged",
        title="Wrong label",
        help="The chance that a panel over twice as large gives another label or a distant rating.",
    ),
    directed=True,
)
