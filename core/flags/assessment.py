"""All that a run knows of the posts, from which each queue is scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.opinion import Opinion, Subject
from relook.core.dataset.snapshot import Snapshot
from relook.core.flags.queue import Queue, all_queues, queue_named
from relook.core.semantics.clusters import Clusters
from relook.core.semantics.duplicates import Duplicates
from relook.core.signals.annotator_bias import votes_owed_to_bias
from relook.core.signals.calibration import has_skill
from relook.core.signals.folds import Examples
from relook.core.signals.quality import balanced, quality
from relook.core.signals.second_opinions import weigh
from relook.core.signals.seen_labels import Doubt, doubt
from relook.core.signals.signal import NEIGHBOURHOOD, About, Signal
from relook.core.signals.split_forecast import SplitForecast, forecast_splits
from relook.core.signals.stack import stack
from relook.core.signals.verdicts import verdicts
from relook.core.signals.vote_weights import votes_owed_to_guessing

NO_TEST_POSTS = "it saw the labels, and covers no test post"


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
    opinions: Sequence[Opinion] = ()
    # What no second opinion changes, which `without` hands on.
    shared: dict[str, Any] = field(default_factory=dict)
    is_first: bool = True  # of the dataset's questions

    def __post_init__(self) -> None:
        priors = self.once("priors", lambda: stack(self.examples, self.signals))
        self.doubts: dict[str, Doubt] = {}
        self.weighings: dict[tuple[str, Subject], Any] = {}
        for opinion in (one for one in self.opinions if one.subject == Subject.LABELS):
            chances = self.chances(opinion)
            weighed = weigh(self.examples, priors, chances)
            if np.isnan(chances).all() and (
                opinion.saw_labels or self.doubts[opinion.name].is_sure
            ):
                weighed = replace(weighed, unused_as=NO_TEST_POSTS)
            self.weighings[opinion.identity], priors = weighed, weighed.priors
        self.priors, self.shares = priors, priors / priors.sum(axis=1, keepdims=True)
        self.skilled = has_skill(self.examples, priors)
        self.owed = votes_owed_to_bias(self.snapshot, self.examples, priors)
        self.guessed = self.once("guessed", lambda: votes_owed_to_guessing(self.snapshot))
        self._items: dict[str, pd.DataFrame] = {}

    @cached_property
    def balanced_shares(self) -> np.ndarray:
        return balanced(self.examples, self.shares)

    @cached_property
    def splits(self) -> SplitForecast:
        return forecast_splits(self.examples, self.priors, self.signals, self.skilled)

    @property
    def queues(self) -> list[Queue]:
        return [one for one in all_queues() if self.is_first or one.of_question]

    def once[Result](self, name: str, work: Callable[[], Result]) -> Result:
        if name not in self.shared:
            self.shared[name] = work()
        return self.shared[name]

    def chances(self, opinion: Opinion) -> np.ndarray:
        """Where it may count. A model repeats the labels that it saw, and their duplicates'."""
        snapshot, groups = self.snapshot, self.examples.groups
        chances = opinion.chances(snapshot.posts.index, snapshot.labels)
        is_test = (snapshot.posts.split == "test").to_numpy()
        seen = opinion.saw(snapshot.posts.index)
        unseen, counts = np.where(seen[:, None], np.nan, chances), snapshot.counts.to_numpy()
        found = Doubt() if opinion.is_blind else doubt(counts, is_test, unseen, snapshot.values)
        self.doubts[opinion.name] = found
        chances[(seen | found.is_sure) & np.isin(groups, groups[~is_test])] = np.nan
        return chances

    def weighed(self, opinion: Opinion) -> Any:
        """Its `weight`, or else why it is `unused_as`."""
        if opinion.subject == Subject.IMPLICATIONS:
            self.items("implications")
        return self.weighings[opinion.identity]

    def without(self, opinion: Opinion) -> Assessment:
        """Nor those that are left out, since a copy of it would otherwise take its place."""
        others = [one for one in self.opinions if one is not opinion]
        return replace(self, opinions=[one for one in others if not self.weighed(one).unused_as])

    def items(self, name: str) -> pd.DataFrame:
        """Of a queue. Settled ones are there too, and readers leave them out."""
        if name not in self._items:
            self._items[name] = queue_named(name).score(self)
        return self._items[name]

    def explained_labels(self) -> np.ndarray:
        """What each post's words are to speak for: the label that its flag suggests, if any."""
        labels = verdicts(self.balanced_shares, self.snapshot.values)
        for items in (self.items(queue.name) for queue in self.queues if queue.directed):
            suggested = items.to_label[items.flagged]
            labels[self.snapshot.posts.index.get_indexer(suggested.index)] = suggested.cat.codes
        return labels

    def predictions(self) -> pd.DataFrame:
        post_ids, shares = self.snapshot.posts.index, self.balanced_shares
        # The extra column stands for no prediction.
        choice, known = np.full(len(shares), shares.shape[1]), np.isfinite(shares).any(axis=1)
        if known.any():
            choice[known] = verdicts(shares[known], self.snapshot.values)
        chances = np.pad(self.shares, ((0, 0), (0, 1)), constant_values=np.nan)
        columns = {
            "predicted": pd.Categorical.from_codes(choice, [*self.snapshot.labels, ""]),
            "confidence": chances[np.arange(len(choice)), choice],
        }
        for queue in self.queues:
            if shown := queue.post_score:
                items = self.items(queue.name)
                columns[shown.column] = items.score.astype(float)
                columns[shown.flag_column] = post_ids.isin(items.index[items.flagged])
        return pd.DataFrame(columns, post_ids)

    def beliefs(self) -> pd.DataFrame:
        """By label, what a post's vote counts are added to in order to give its posterior."""
        beliefs = self.priors - self.owed - self.guessed
        return pd.DataFrame(beliefs, columns=self.snapshot.labels, dtype="float32")

    def metrics(self) -> dict[str, Any]:
        shown = [s for s in self.signals if s.about == About.LABEL or s.name == NEIGHBOURHOOD]
        if shown:
            shown.append(Signal("all signals", About.LABEL, self.balanced_shares))
        if self.splits.checked:
            likely = np.where(np.isnan(self.splits.chances), np.nan, self.splits.likely)
            shown.append(Signal("split votes", About.DISAGREEMENT, likely[:, None]))
        queues = self.queues
        return {
            "flagged": {one.name: int(self.items(one.name).flagged.sum()) for one in queues},
            "scored": {one.name: len(self.items(one.name)) for one in queues},
            "macro_f1": quality(self.examples, shown),
            "calibration": {one.name: one.calibration(self) for one in queues if one.calibration},
        }
