"""Likely wrong labels: would a larger panel choose another one?"""

import numpy as np
import pandas as pd

from relook.core.flags.duplicates import Duplicates
from relook.core.flags.folds import Examples
from relook.core.flags.posterior import chance_outvoted, larger_panel, updated
from relook.core.semantics.clusters import Clusters
from relook.core.standing import Standing

FLAG_FROM = 0.25
REVIEWERS_VOTES = 5  # that a reviewer's label on an identical post counts as
NOTABLE_LEANING = 0.25  # of the post's votes


def flag_errors(
    standing: Standing,
    examples: Examples,
    duplicates: Duplicates,
    priors: np.ndarray,
    owed: np.ndarray,
    skilled: bool,
    clusters: Clusters,
    nearest: np.ndarray,
) -> pd.DataFrame:
    """score, flagged, reason and twin_id, by post_id, for each scored post with a majority.

    It is the majority that is scored, so that the flag is there again if a decision is undone.
    """
    posts, names, counts = standing.posts, standing.labels, duplicates.counts
    labels, current = (pd.Index(names).get_indexer(posts[name]) for name in ("majority", "label"))
    weighed = counts + REVIEWERS_VOTES * duplicates.reviewed
    belief = updated(priors - owed, weighed)
    rows = np.flatnonzero((labels >= 0) & np.isfinite(priors).all(axis=1))
    more = larger_panel(weighed) - weighed.sum(axis=1)
    scores = chance_outvoted(belief[rows], weighed[rows], labels[rows], more[rows])

    followers = np.zeros(len(posts), dtype=int)
    followers[clusters.anchors] = np.bincount(clusters.membership) - 1
    twins = duplicates.twins.twin[duplicates.twins.conflict]
    flagged = scores >= min(_cut(scores), _cut(scores[~posts.decided.to_numpy()[rows]]))
    # Single votes cannot say how many are wrong, so then each must be likelier wrong than right.
    flagged &= (scores >= 0.5) | examples.can_learn_disagreement
    flagged |= (followers[rows] > 0) | np.isin(rows, twins.index)
    # A model with no skill would only flag the rarer labels.
    flagged &= (scores >= FLAG_FROM) & (skilled | ((counts[rows] > 0).sum(axis=1) > 1))

    is_own = np.arange(len(names)) == labels[:, None]
    rivals = np.where(is_own, -np.inf, belief).argmax(axis=1) if len(rows) else labels
    expected = np.minimum(priors / priors.sum(axis=1, keepdims=True), 0.99)
    alike, twin_of = (current[nearest] == rivals[:, None]).sum(axis=1), twins.to_dict()

    def reason(row: int) -> str:
        label, rival, votes = labels[row], rivals[row], int(counts[row].sum())
        if duplicates.copies[row]:
            return duplicates.describe(row)
        leans_away = expected[row, rival] > expected[row, label]
        words = (
            f"{_support(counts[row, label], votes)} “{names[label]}”"
            f"{', but' if leans_away else ', and'} from the text alone the model expects "
            f"{expected[row, rival]:.0%} of annotators to choose “{names[rival]}”."
        )
        if owed[row, label] > NOTABLE_LEANING * votes:
            who = "annotator picks" if votes == 1 else "annotators pick"
            words += f" Its {who} “{names[label]}” more readily than others do."
        if row in twin_of:
            words += f" A near-duplicate is labelled “{names[current[twin_of[row]]]}”."
        elif alike[row]:
            verb = "is" if alike[row] == 1 else "are"
            words += (
                f" {alike[row]} of its {nearest.shape[1]} nearest posts {verb} “{names[rival]}”."
            )
        return words

    def anchoring(row: int) -> str:
        return f" It is the anchor of {followers[row]:,} other posts." if followers[row] > 1 else ""

    reasons = [reason(row) + anchoring(row) for row in rows.tolist()]
    items = pd.DataFrame(
        {"score": scores, "flagged": flagged, "reason": reasons}, posts.index[rows]
    )
    return items.join(pd.Series(posts.index[twins], posts.index[twins.index], name="twin_id"))


def _cut(scores: np.ndarray) -> float:
    """The score that as many labels reach as are expected to be wrong."""
    return min(np.sort(scores)[::-1][: round(scores.sum())], default=1)


def _support(votes: int, total: int) -> str:
    if votes == total:
        return "Its only vote is" if total == 1 else f"All {total} votes are"
    return f"{votes} of {total} votes {'is' if votes == 1 else 'are'}"
