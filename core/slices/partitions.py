"""Slices that every post is in one of: by topic, label, batch or a column."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from relook.core.browsing import topics
from relook.core.browsing.posts import scored
from relook.core.review.current_labels import CurrentLabels
from relook.core.slices.bins import EMPTY, binned, in_order
from relook.core.slices.rates import Slices
from relook.core.store import origins
from relook.core.store.runs import Run

UNSCANNED = "(newer than the scan)"


def by_topic(current: CurrentLabels, run: Run) -> Slices:
    topics.check(current.dataset, run)
    slices = _grouped(scored(current, run).topic)
    names = topics.names(current.dataset, run).reindex(slices.about.slice).fillna(UNSCANNED)
    return Slices(slices.about.assign(name=names.array), slices.members)


def by_label(current: CurrentLabels) -> Slices:
    return _grouped(current.posts.shown_label)


def by_batch(current: CurrentLabels, listed: Collection[int]) -> Slices:
    """The `listed` batches have a slice even if they brought no post."""
    numbers = origins.batch_numbers(current.dataset, current.revision.batches, current.posts.index)
    slices = _grouped(pd.Series(numbers))
    members = dict(zip(slices.about.slice, slices.members, strict=True))
    every = sorted({*members, *listed})
    return Slices(pd.DataFrame({"slice": every}), [members.get(n, numbers[:0]) for n in every])


def columns(current: CurrentLabels) -> pd.DataFrame:
    """The user's own that can be sliced by, and `split` if any post has one."""
    own, split = current.index("metadata"), current.posts.split
    return own.assign(split=split) if (split != "").any() else own


def by_column(values: pd.Series) -> Slices:
    """Numbers are in bins, which have a `lowest` and a `highest`."""
    groups, ends = binned(values) if values.dtype == float else (in_order(values), None)
    names = dict.fromkeys([*groups.cat.categories, EMPTY])
    slices = _grouped(groups.cat.set_categories(list(names)).fillna(EMPTY))
    return slices if ends is None else Slices(slices.about.join(ends, on="slice"), slices.members)


def _grouped(values: pd.Series) -> Slices:
    codes, names = pd.factorize(values, sort=True)
    ends = np.bincount(codes, minlength=len(names)).cumsum()
    members = np.split(np.argsort(codes, kind="stable"), ends)[:-1]
    return Slices(pd.DataFrame({"slice": names.tolist()}), members)
