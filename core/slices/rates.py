"""Label, flag, confirmed and disagreement rates within slices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.browsing.posts import contested, scored
from relook.core.dataset.ratings import places
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.queues import reviews
from relook.core.signals.intervals import wilson
from relook.core.store.runs import Run

LABEL, RATING = "label", "rating"
FLAGGED, CONFIRMED, DISAGREEMENT = "flagged", "confirmed", "disagreement"


@dataclass(frozen=True)
class Slices:
    about: pd.DataFrame  # a row for each, with its `slice` and whatever else describes it
    members: Sequence[np.ndarray]  # each one's rows among the current posts


def table(current: CurrentLabels, run: Run | None, slices: Slices) -> pd.DataFrame:
    """A row for each slice and measure. `overall` is the same rate among all posts."""
    labels, outcomes = current.labels, _outcomes(current, run)
    codes = current.posts.shown_label.cat.codes.to_numpy()

    def counted(rows: np.ndarray | slice) -> np.ndarray:
        """Measures x (count, out_of)."""
        own = np.bincount(codes[rows], minlength=len(labels))[: len(labels)]
        others = [(np.nansum(x := one[rows]), np.isfinite(x).sum()) for one in outcomes.values()]
        return np.array([*((count, own.sum()) for count in own), *others], float)

    measures = pd.DataFrame(
        [*((LABEL, label) for label in labels), *((name, "") for name in outcomes)],
        columns=["measure", "label"],
    )
    sizes = np.array([len(rows) for rows in slices.members], int)
    rows = slices.about.assign(posts=sizes).merge(measures, how="cross")
    count, out_of = np.vstack([np.empty((0, 2)), *map(counted, slices.members)]).T
    whole = np.tile(counted(slice(None)), (len(sizes), 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        rate, overall = count / out_of, whole[:, 0] / whole[:, 1]
        low, high = np.clip(wilson(rate, out_of), 0, 1)
    return rows.assign(
        count=pd.Series(count).mask(rows.measure == RATING).astype("Int64"),
        out_of=out_of.astype(int),
        rate=rate,
        low=np.minimum(low, rate),
        high=np.maximum(high, rate),
        overall=overall,
    )


def _outcomes(current: CurrentLabels, run: Run | None) -> dict[str, np.ndarray]:
    """For each measure but the labels, each post's value. It is NaN where a post does not count."""
    posts, outcomes = scored(current, run), {}
    if (values := current.values) is not None:
        outcomes[RATING] = np.append(places(values), [np.nan] * 2)[posts.shown_label.cat.codes]
    confirmed = pd.Series(np.nan, posts.index)
    if run and (errors := reviews(current.dataset, run).get("errors")):
        settled = errors.flags[errors.flags.settled]
        confirmed.loc[settled.post_id] = settled.acted_on.to_numpy(float)
    could_be_flagged = (posts.cluster != 0) & ((posts.voters > 0) | posts.decided)
    # A forecast of a split is no observation, so it has no place in an interval.
    is_known = (posts.voters > 1) | (posts.status == "contested")
    return outcomes | {
        FLAGGED: np.where(could_be_flagged, posts.flagged.to_numpy(float), np.nan),
        CONFIRMED: confirmed.to_numpy(),
        DISAGREEMENT: np.where(is_known, contested(posts).to_numpy(float), np.nan),
    }
