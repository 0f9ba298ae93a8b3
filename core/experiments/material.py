"""A dataset as an experiment sees it: with its labels mapped and its splits settled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from relook.core.dataset.labels import mapped
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import leading
from relook.core.errors import RelookError
from relook.core.signals.folds import Examples
from relook.core.signals.splits import Splits, experiment_splits

AGREEMENT = ["agreed", "disagreed"]


@dataclass(frozen=True)
class Labelled:
    examples: Examples
    labels: list[str]
    post_ids: np.ndarray
    split_names: np.ndarray

    @classmethod
    def of(cls, snapshot: Snapshot, mapping: Mapping[str, str]) -> Labelled:
        """Labels that map to one name pool their votes. Those that map to nothing lose them."""
        examples = Examples.of(snapshot)
        names = [
            label if (new := mapped(label, mapping)) is None else new for label in snapshot.labels
        ]
        used = examples.counts.sum(axis=0)
        labels = [name for name, in_use in zip(names, used, strict=True) if name and in_use]
        # Ratings that are mapped to classes lose their order.
        values = (
            None
            if examples.values is None or names != snapshot.labels
            else examples.values[used > 0]
        )
        labels = sorted(set(labels)) if values is None else labels
        pooling = np.array(names, object)[:, None] == np.array(labels, object)
        posts = snapshot.posts
        return cls(
            replace(
                examples,
                counts=examples.counts @ pooling,
                cast=examples.votes @ pooling,
                values=values,
            ),
            labels,
            posts.index.to_numpy(),
            posts.split.to_numpy(object),
        )

    @cached_property
    def splits(self) -> Splits:
        examples = self.examples
        return experiment_splits(self.split_names, examples.groups, examples.counts.sum(axis=1) > 0)

    def rows_for_testing(self, also_trained_on: bool) -> np.ndarray:
        """For models trained elsewhere: its test split, or all of it if none has to be made."""
        if also_trained_on:
            return self.splits.test
        named = self.split_names == "test"
        return np.flatnonzero(named) if named.any() else np.arange(len(named))

    @property
    def agreement(self) -> np.ndarray:
        """As shares of `AGREEMENT`."""
        return self.examples.agreement.astype(float)

    def truth(self, labels: list[str], of_agreement: bool) -> np.ndarray:
        """Each post's place in a model's `labels`, or -1 where it has no answer."""
        if of_agreement:
            return leading(self.agreement)
        places = [labels.index(label) if label in labels else -1 for label in self.labels]
        return np.array([*places, -1])[leading(self.examples.counts, self.examples.values)]

    def checked_splits(self, name: str, of_agreement: bool) -> Splits:
        """The posts that have what the model is to learn."""
        splits = self.splits
        if of_agreement:
            splits = Splits(*(rows[self.examples.repeated[rows]] for rows in splits))
        truth = self.truth(self.labels, of_agreement)
        what = "several votes" if of_agreement else "a label"
        for part, rows in splits._asdict().items():
            if not (truth[rows] >= 0).any():
                raise RelookError(
                    f"{name!r} has no {part} posts with {what}. To be trained on, it needs train, "
                    "dev and test posts, or enough posts with no split to make them from."
                )
        if len(set(truth[splits.train]) - {-1}) < 2:
            kinds = "both agreed and split votes" if of_agreement else "at least two labels"
            raise RelookError(f"The train posts of {name!r} need {kinds}.")
        return splits
