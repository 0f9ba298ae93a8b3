"""Likely wrong labels: would a larger panel choose another one?"""

import numpy as np
import pandas as pd

from relook.core.flags.conflicts import Conflicts
from relook.core.flags.posterior import chance_outvoted
from relook.core.standing import Standing

FLAG_FROM = 0.25


def flag_errors(
    standing: Standing, conflicts: Conflicts, priors: np.ndarray, nearest: np.ndarray
) -> pd.DataFrame:
    """score, flagged and reason, by post_id, for each scored post that has a label."""
    names, counts = standing.labels, conflicts.counts
    labels = pd.Index(names).get_indexer(standing.posts.label)
    rows = np.flatnonzero((labels >= 0) & ~np.isnan(priors).any(axis=1))
    scores = chance_outvoted((priors + counts)[rows], labels[rows])
    # As many flags as there are expected to be wrong labels, but no long shots.
    expected_wrong = np.sort(scores)[::-1][: round(scores.sum())]
    flagged = scores >= max(FLAG_FROM, min(expected_wrong, default=1))

    def reason(row: int) -> str:
        if conflicts.copies[row]:
            return conflicts.describe(row)
        label, expected = labels[row], priors[row] / priors[row].sum()
        belief = priors[row] + counts[row]
        belief[label] = -1
        rival = belief.argmax()
        leans_away = expected[rival] > expected[label]
        words = (
            f"{_support(counts[row, label], counts[row].sum())} “{names[label]}”"
            f"{', but' if leans_away else ', and'} from the text alone the model expects "
            f"{expected[rival]:.0%} of annotators to choose “{names[rival]}”."
        )
        if alike := (labels[nearest[row]] == rival).sum():
            verb = "has" if alike == 1 else "have"
            words += f" {alike} of its {nearest.shape[1]} nearest posts {verb} that label."
        return words

    return pd.DataFrame(
        {"score": scores, "flagged": flagged, "reason": [reason(row) for row in rows.tolist()]},
        index=standing.posts.index[rows],
    )


def _support(votes: int, total: int) -> str:
    if votes == total:
        return {0: "A reviewer chose", 1: "Its only vote is"}.get(total, f"All {total} votes are")
    return f"{votes} of {total} votes {'is' if votes == 1 else 'are'}"
