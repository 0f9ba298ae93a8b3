"""Signs that a second opinion comes from a model that was trained on the labels it judges."""

from typing import NamedTuple

import numpy as np

from relook.core.dataset.votes import leading
from relook.core.signals.intervals import mean_share
from relook.core.signals.verdicts import verdicts

LEAST_POSTS = 100
NEVER_DIFFERS = 0.98
TEST_GAP = 0.1  # a harder test split explains a smaller one


class Doubt(NamedTuple):
    words: str = ""
    is_sure: bool = False  # then it is treated as having seen them


def doubt(
    counts: np.ndarray, is_test: np.ndarray, chances: np.ndarray, values: np.ndarray | None = None
) -> Doubt:
    covered, chosen = np.isfinite(chances).all(axis=1), verdicts(chances, values)
    labels, votes = leading(counts, values), counts.sum(axis=1)
    judged, repeats = covered & (labels >= 0), chosen == labels
    seen, held = (mean_share(repeats[judged & own]) for own in (~is_test, is_test))
    if (judged & ~is_test).sum() >= LEAST_POSTS:
        if seen.value >= NEVER_DIFFERS:
            return Doubt(f"It repeats {seen.value:.0%} of the labels.", True)
        if seen.low > held.high + TEST_GAP:
            words = f"{seen.value:.0%} of the labels, but only {held.value:.0%} on test posts"
            return Doubt(f"It repeats {words}.", True)
    if len(rows := np.flatnonzero(covered & ~is_test & (votes > 1))) < 2:
        return Doubt()
    own, n = counts[rows], votes[rows]
    with_votes = own[np.arange(len(rows)), chosen[rows]] / n
    between = (own * (own - 1)).sum(axis=1) / (n * (n - 1))
    lead = with_votes - between
    if lead.mean() <= 2 * lead.std(ddof=1) / np.sqrt(len(rows)):
        return Doubt()
    return Doubt(
        f"It agrees with {with_votes.mean():.0%} of the votes, while annotators agree with each "
        f"other on {between.mean():.0%}."
    )
