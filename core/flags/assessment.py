"""From signals to ranked queues, each post's predictions, and what they let a lead expect."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relook.core.choices import Queue
from relook.core.dataset.snapshot import Snapshot
from relook.core.flags.disagreement import flag_disagreement, forecast_splits, without_errors_first
from relook.core.flags.duplicates import Duplicates, flag_duplicates
from relook.core.flags.errors import flag_errors
from relook.core.semantics.clusters import Clusters
from relook.core.signals import calibration
from relook.core.signals.annotator_bias import votes_owed_to_bias
from relook.core.signals.folds import Examples
from relook.core.signals.quality import balanced, quality
from relook.core.signals.signal import NEIGHBOURHOOD, About, Signal
from relook.core.signals.stack import stack

NO_SKILL = "on posts that it has not seen, the model does no better than the base rates"
ONE_LABEL = "a model needs votes for at least two labels"
SINGLE_VOTES = "too few posts have several votes to learn how far annotators differ"


class Assessment:
    def __init__(
        self,
        snapshot: Snapshot,
        examples: Examples,
        signals: list[Signal],
        duplicates: Duplicates,
        clusters: Clusters,
        nearest: np.ndarray,
        implications: pd.DataFrame,
    ) -> None:
        self.snapshot, self.examples, self.signals = snapshot, examples, signals
        self.priors = priors = stack(examples, signals)
        self.shares = priors / priors.sum(axis=1, keepdims=True)
        self.balanced_shares = balanced(examples, self.shares)
        self.skilled = skilled = calibration.has_skill(examples, priors)
        self.splits = splits = forecast_splits(examples, priors, signals, skilled)
        self.owed = owed = votes_owed_to_bias(snapshot, examples, priors)
        errors = flag_errors(
            snapshot, examples, duplicates, priors, owed, skilled, clusters, nearest
        )
        disagreement = flag_disagreement(snapshot, examples, duplicates, priors, splits)
        self.items = {
            Queue.ERRORS: errors,
            Queue.DISAGREEMENT: without_errors_first(_worst_first(disagreement), errors),
            Queue.IMPLICATIONS: _worst_first(implications),
            Queue.DUPLICATES: _worst_first(flag_duplicates(snapshot, duplicates)),
        }

    @cached_property
    def queues(self) -> dict[Queue, pd.DataFrame]:
        """In the order of review. Settled items are there too, and readers leave them out."""
        ranked = {}
        for queue, items in self.items.items():
            items = items.reset_index()
            ranked[queue] = items.assign(queue=str(queue), rank=items.index + 1)
        return ranked

    @cached_property
    def explained_labels(self) -> np.ndarray:
        """What each post's words are to speak for: the label that its flag suggests, if any."""
        labels, errors = (
            np.nan_to_num(self.balanced_shares).argmax(axis=1),
            self.items[Queue.ERRORS],
        )
        suggested = errors.to_label[errors.flagged]
        labels[self.snapshot.posts.index.get_indexer(suggested.index)] = suggested.cat.codes
        return labels

    def predictions(self) -> pd.DataFrame:
        post_ids, disagreement = self.snapshot.posts.index, self.items[Queue.DISAGREEMENT]
        # The extra column stands for no prediction.
        choice = np.pad(np.nan_to_num(self.balanced_shares, nan=-1), ((0, 0), (0, 1))).argmax(
            axis=1
        )
        chances = np.pad(self.shares, ((0, 0), (0, 1)), constant_values=np.nan)
        columns = {
            "predicted": pd.Categorical.from_codes(choice, [*self.snapshot.labels, ""]),
            "confidence": chances[np.arange(len(choice)), choice],
            "error_score": self.items[Queue.ERRORS].score,
            "disagreement_score": disagreement.score,
            "likely_disagreement": disagreement.flagged.reindex(post_ids, fill_value=False),
            "flagged": self.items[Queue.ERRORS].flagged.reindex(post_ids, fill_value=False),
        }
        types: dict[str, type] = {"error_score": float, "disagreement_score": float}
        types |= {"likely_disagreement": bool, "flagged": bool}
        return pd.DataFrame(columns, post_ids).astype(types)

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
        return {
            "flagged": {queue: int(items.flagged.sum()) for queue, items in self.queues.items()},
            "scored": {queue: len(items) for queue, items in self.queues.items()},
            "macro_f1": quality(self.examples, shown),
            "calibration": {Queue.ERRORS: self._on_errors(), Queue.DISAGREEMENT: self._on_splits()},
        }

    def _on_errors(self) -> dict[str, Any]:
        items = self.items[Queue.ERRORS]
        if not items.checked.any():
            unskilled = NO_SKILL if self.examples.can_learn else ONE_LABEL
            return {"lacking": SINGLE_VOTES if self.skilled else unskilled, "reliability": []}
        return {
            "lacking": "",
            "reliability": calibration.error_reliability(self.examples, self.priors),
            "unchecked_labels": items.from_label[~items.checked].unique().tolist(),
        }

    def _on_splits(self) -> dict[str, Any]:
        examples, chances = self.examples, self.splits.chances
        if not self.splits.checked:
            lacking = NO_SKILL if examples.can_learn_disagreement else SINGLE_VOTES
            return {"lacking": lacking, "reliability": []}
        rows = examples.repeated & np.isfinite(chances)
        bins = calibration.reliability(chances[rows], examples.disagreed[rows], np.ones(rows.sum()))
        return {"lacking": "", "reliability": bins}


def _worst_first(items: pd.DataFrame) -> pd.DataFrame:
    return items.sort_values("score", ascending=False, kind="stable")
