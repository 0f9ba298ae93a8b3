"""What a scan and the votes say of a question's labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from relook.core.dataset.questions import YES, answer_of
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.queues import current_run
from relook.core.rounds import yields
from relook.core.signals.posterior import updated
from relook.core.store import results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


@dataclass(frozen=True)
class Beliefs:
    """Of one question or one option. Its arrays have a row for every post."""

    current: CurrentLabels
    run: Run

    @classmethod
    def of_each_option(cls, dataset: Dataset) -> list[Beliefs]:
        return [cls(current_labels(one), current_run(one)) for one in dataset.each_option()]

    @cached_property
    def counts(self) -> np.ndarray:
        return self.current.counts.to_numpy()

    @cached_property
    def priors(self) -> np.ndarray:
        """A post that no model has scored gets one vote's worth of the base rates."""
        current, totals = self.current, self.counts.sum(axis=0) + 1
        known = results.priors(current.dataset.workspace, self.run)
        known = known.reindex(index=current.posts.index, columns=current.labels).to_numpy(float)
        return np.where(np.isfinite(known).all(axis=1, keepdims=True), known, totals / totals.sum())

    @cached_property
    def alpha(self) -> np.ndarray:
        return updated(self.priors, self.counts, self.current.values)

    @cached_property
    def movable(self) -> np.ndarray:
        """Votes do not move a label that a reviewer chose, nor correct one that was never given."""
        return (~self.current.posts.decided & (self.current.posts.voters > 0)).to_numpy()

    @property
    def doubt(self) -> np.ndarray:
        return yields.doubt(self.alpha, self.counts, self.current.values) * self.movable

    def gains(self, post_ids: pd.Index, panel: np.ndarray) -> np.ndarray:
        """`yields.expected_corrections` of these posts."""
        rows, values = self.current.rows(post_ids), self.current.values
        gains = yields.expected_corrections(
            self.alpha[rows], self.counts[rows], panel[rows], values
        )
        return gains * self.movable[rows, None]


def joined_labels(labels: dict[str, pd.Series]) -> pd.Series:
    """Given the labels by option, each post's whole answer. Other questions have the option ""."""
    if "" in labels:
        return labels[""]
    table = pd.DataFrame(labels)
    answers = [answer_of(table.columns[row]) for row in (table == YES).to_numpy()]
    return pd.Series(answers, table.index, "str").where((table != "").any(axis=1), "")
