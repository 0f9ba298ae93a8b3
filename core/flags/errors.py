"""Likely wrong labels: would a larger panel choose another one?

A direction is a label and its rival, the label that would replace it. Each is judged on its own.
"""

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.flags import noise
from relook.core.flags.duplicates import Duplicates
from relook.core.flags.error_reasons import Reasons
from relook.core.semantics.clusters import Clusters
from relook.core.signals.folds import MIN_REPEATED_POSTS, Examples
from relook.core.signals.posterior import chance_outvoted, larger_panel, updated

FLAG_FROM = 0.25
REVIEWERS_VOTES = 5  # that a reviewer's label on an identical post counts as


def flag_errors(
    snapshot: Snapshot,
    examples: Examples,
    duplicates: Duplicates,
    priors: np.ndarray,
    owed: np.ndarray,
    skilled: bool,
    clusters: Clusters,
    nearest: np.ndarray,
) -> pd.DataFrame:
    """In the order of review and by post_id, each scored post with a majority: score, flagged,
    from_label, to_label, checked (whether the score is a chance), reason and twin_id.

    It is the majority that is scored, so that the flag is there again if a decision is undone.
    """
    posts, names = snapshot.posts, snapshot.labels
    majority, current = (pd.Index(names).get_indexer(posts[n]) for n in ("majority", "label"))
    rows = np.flatnonzero((majority >= 0) & np.isfinite(priors).all(axis=1))
    labels, priors, owed = majority[rows], priors[rows], owed[rows]
    weighed = (duplicates.counts + REVIEWERS_VOTES * duplicates.reviewed)[rows]
    belief, votes = updated(priors - owed, weighed), weighed.sum(axis=1)
    others = np.where(np.arange(len(names)) == labels[:, None], -np.inf, belief)
    rivals = others.argmax(axis=1) if len(rows) else labels
    chances = priors / priors.sum(axis=1, keepdims=True)

    followers = np.zeros(len(posts), dtype=int)
    followers[clusters.anchors] = np.bincount(clusters.membership) - 1
    twins = duplicates.twins.twin[duplicates.twins.conflict]
    twin_labels = np.full(len(posts), -1)
    twin_labels[twins.index] = current[twins]
    items = pd.DataFrame(
        {
            "score": chance_outvoted(belief, weighed, labels, larger_panel(weighed) - votes),
            "label": labels,
            "rival": rivals,
            "checked": skilled & _checked_labels(examples)[labels],
            "votes": votes,
            "bias": owed[np.arange(len(rows)), labels].clip(min=0),
            "decided": posts.decided.to_numpy()[rows],
            "followers": followers[rows],
            "alike": (current[nearest[rows]] == rivals[:, None]).sum(axis=1),
            "twin_label": twin_labels[rows],
            "row": rows,
        }
    )
    items["flagged"] = _flagged(items, chances)
    # A model with no skill would only flag the rarer labels.
    items["flagged"] &= skilled | ((duplicates.counts[rows] > 0).sum(axis=1) > 1)
    reasons = Reasons(snapshot, duplicates, chances, skilled, nearest.shape[1]).of(items)
    items = items.assign(
        reason=reasons,
        from_label=pd.Categorical.from_codes(labels, names),
        to_label=pd.Categorical.from_codes(rivals, names),
    )
    items = _in_turn(items.set_axis(posts.index[rows]))
    items = items[["score", "flagged", "from_label", "to_label", "checked", "reason"]]
    return items.join(pd.Series(posts.index[twins], posts.index[twins.index], name="twin_id"))


def _checked_labels(examples: Examples) -> np.ndarray:
    """Whether enough posts with several votes show how far annotators differ over each label."""
    shown = (examples.votes[examples.fitted & examples.repeated] > 0).sum(axis=0)
    return examples.can_learn_disagreement & (shown >= MIN_REPEATED_POSTS)


def _flagged(items: pd.DataFrame, chances: np.ndarray) -> np.ndarray:
    """In each direction, the worst of its posts, as many as are wrong."""
    flagged, labels = np.zeros(len(items), dtype=bool), items.label.to_numpy()
    chances = np.asfortranarray(chances)
    lone = (items.votes == 1) & ~items.checked
    for (label, rival, is_lone), own in items.groupby(["label", "rival", lone]):
        scores, rows = own.score.to_numpy(), own.index.to_numpy()
        if is_lone:
            # A doubted vote may also be explained by who cast it.
            bias = (own.bias / (own.bias + chances[rows, label]))[scores >= 0.5].sum()
            wrong = max(noise.wrong_votes(chances, labels, rows, label, rival), round(bias))
            flagged[rows] = scores >= _cut(scores, wrong)
        else:
            undecided = scores[~own.decided]
            cut = min(_cut(scores, scores.sum()), _cut(undecided, undecided.sum()))
            flagged[rows] = scores >= max(cut, FLAG_FROM)
    weighty = (items.followers > 0) & (items.score >= FLAG_FROM)
    if len(items):
        ratios = noise.likelihood_ratios(chances, labels, items.rival.to_numpy())
        weighty &= ~lone | (ratios >= noise.DOUBTFUL)
    return flagged | weighty | ((items.twin_label >= 0) & (items.score >= FLAG_FROM))


def _cut(scores: np.ndarray, wrong: float) -> float:
    """The score that this many labels reach."""
    return np.sort(scores)[::-1][: round(wrong)].min(initial=np.inf)


def _in_turn(items: pd.DataFrame) -> pd.DataFrame:
    """Each direction's worst flag, then each one's second, and after the flags the rest."""
    items = items.sort_values("score", ascending=False, kind="stable")
    turn = items.groupby(["label", "rival", "flagged"]).cumcount().where(items.flagged, len(items))
    return items.iloc[np.argsort(turn.to_numpy(), kind="stable")]
