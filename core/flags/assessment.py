"""All that a run knows of the posts, from which each queue is scored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.flags.queue import all_queues, queue_named
from relook.core.semantics.clusters import Clusters
from relook.core.semantics.duplicates import Duplicates
from relook.core.signals.annotator_bias import votes_owed_to_bias
from relook.core.signals.calibration import has_skill
from relook.core.signals.folds import Examples
from relook.core.signals.quality import balanced, quality
from relook.core.signals.signal import NEIGHBOURHOOD, About, Signal
from relook.core.signals.split_forecast import forecast_splits
from relook.core.signals.stack import stack


@dataclass
class Assessment:
    """Its arrays have a row for each of the snapshot's posts."""

    snapshot: Snapshot
    examples: Examples
    signals: list[Signal]
    duplicates: Duplicates
    clusters: Clusters
    nearest: np.ndarray
    pair_vectors: list[np.ndarray]  # of `implications.texts_to_embed`, from each encoder
    seed: int

    def __post_init__(self) -> None:
        self.priors = priors = stack(self.examples, self.signals)
        self.shares = priors / priors.sum(axis=1, keepdims=True)
        self.balanced_shares = balanced(self.examples, self.shares)
        self.skilled = has_skill(self.examples, priors)
        self.splits = forecast_splits(self.examples, priors, self.signals, self.skilled)
        self.owed = votes_owed_to_bias(self.snapshot, self.examples, priors)
        self._items: dict[str, pd.DataFrame] = {}

    def items(self, name: str) -> pd.DataFrame:
        """Of a queue. Settled ones are there too, and readers leave them out."""
        if name not in self._items:
            self._items[name] = queue_named(name).score(self)
        return self._items[name]

    def explained_labels(self) -> np.ndarray:
        """What each post's words are to speak for: the label that its flag suggests, if any."""
        labels = np.nan_to_num(self.balanced_shares).argmax(axis=1)
        for items in (self.items(queue.name) for queue in all_queues() if queue.directed):
            suggested = items.to_label[items.flagged]
            labels[self.snapshot.posts.index.get_indexer(suggested.index)] = suggested.cat.codes
        return labels

    def predictions(self) -> pd.DataFrame:
        post_ids, shares = self.snapshot.posts.index, np.nan_to_num(self.balanced_shares, nan=-1)
        # The extra column stands for no prediction.
        choice = np.pad(shares, ((0, 0), (0, 1))).argmax(axis=1)
        chances = np.pad(self.shares, ((0, 0), (0, 1)), constant_values=np.nan)
        columns = {
            "predicted": pd.Categorical.from_codes(choice, [*self.snapshot.labels, ""]),
            "confidence": chances[np.arange(len(choice)), choice],
        }
        for queue in all_queues():
            if shown := queue.post_score:
                items = self.items(queue.name)
                columns[shown.column] = items.score.astype(float)
                columns[shown.flag_column] = post_ids.isin(items.index[items.flagged])
        return pd.DataFrame(columns, post_ids)

    def beliefs(self) -> pd.DataFrame:
        """By label, what a post's vote counts are added to in order to give its posterior."""
        return pd.DataFrame(self.priors - self.owed, columns=self.snapshot.labels, dtype="float32")

    def metrics(self) -> dict[str, Any]:
        shown = [s for s in self.signals if s.about == About.LABEL or s.name == NEIGHBOURHOOD]
        if shown:
            shown.append(Signal("all signals", About.LABEL, self.balanced_shares))
        if self.splits.checked:
            likely = np.where(np.isnan(self.splits.chances), np.nan, self.splits.likely)
            shown.append(Signal("split votes", About.DISAGREEMENT, likely[:, None]))
        queues = all_queues()
        return {
            "flagged": {one.name: int(self.items(one.name).flagged.sum()) for one in queues},
            "scored": {one.name: len(self.items(one.name)) for one in queues},
            "macro_f1": quality(self.examples, shown),
            "calibration": {one.name: one.calibration(self) for one in queues if one.calibration},
        }
