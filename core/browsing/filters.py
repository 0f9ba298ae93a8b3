"""Narrowing the posts down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from relook.core.browsing import search
from relook.core.dataset.snapshot import STATUS
from relook.core.review.current_labels import CurrentLabels
from relook.core.store import datasets
from relook.core.store.runs import Run

UNDECIDED, FLAGGED, IN_CONFLICT = "undecided", "flagged as wrong", "in conflict"
STATUSES = [UNDECIDED, FLAGGED, *list(STATUS.values())[:5], IN_CONFLICT]


@dataclass(frozen=True)
class Filters:
    """A post passes if it meets every filter, by having any of that filter's values."""

    words: str = ""
    like: int | None = None
    labels: Sequence[str] = ()
    clusters: Sequence[int] = ()
    splits: Sequence[str] = ()
    annotators: Sequence[str] = ()
    statuses: Sequence[str] = ()
    metadata: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # numbers: low and high
    topics: Sequence[int] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def apply(self, current: CurrentLabels, run: Run | None, posts: pd.DataFrame) -> pd.DataFrame:
        """Those of all the `scored` posts that pass, with their `likeness` if that was asked."""
        passes = pd.Series(True, posts.index)
        chosen = {"shown_label": self.labels, "cluster": self.clusters, "split": self.splits}
        for name, values in (chosen | {"topic": self.topics}).items():
            if values:
                passes &= posts[name].isin(values)
        for name, values in self.metadata.items():
            column = current.index("metadata")[name]
            passes &= column.between(*values) if column.dtype == float else column.isin(values)
        if self.annotators:
            voters = current.index("voters")
            passes &= posts.index.isin(voters.post_id[voters.annotator.isin(self.annotators)])
        if self.statuses:
            passes &= self._has_status(posts)
        if self.words.strip():
            named = datasets.known_keys(current.dataset, [self.words.strip()]).values()
            passes &= search.with_words(current, self.words) | posts.index.isin(list(named))
        if self.like and run:
            likeness = search.similar(current, run, self.like)
            likeness = likeness[passes.loc[likeness.index]]
            return posts.loc[likeness.index].assign(likeness=likeness)
        return posts if passes.all() else posts.iloc[np.flatnonzero(passes)]

    def _has_status(self, posts: pd.DataFrame) -> pd.Series:
        wanted = ["" if status == UNDECIDED else status for status in self.statuses]
        return (
            posts.status.isin(wanted)
            | (posts.flagged & (FLAGGED in wanted))
            | (posts.conflict & (IN_CONFLICT in wanted))
        )
