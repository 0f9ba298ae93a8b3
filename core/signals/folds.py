"""Cross-fitting: no post is scored by a model that saw its label or the label of a duplicate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from relook.core.dataset import ratings
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.words import duplicate_group
from relook.core.progress import Progress, part, silent

FOLDS = 5
MIN_REPEATED_POSTS = 20

Scorer = Callable[[np.ndarray, np.ndarray, Progress], np.ndarray]
"""Fits on the first rows, and returns one row of outputs for each of the second."""


@dataclass(frozen=True)
class Examples:
    """Posts as models learn from them."""

    texts: list[str]
    counts: np.ndarray  # votes per label
    withheld: np.ndarray  # test posts, which are scored but never fitted on
    families: np.ndarray | None = None  # like `copies`, with near-duplicates joined
    cast: np.ndarray | None = None  # like `counts`, but with several votes as they were cast
    values: np.ndarray | None = None  # of an ordered question's labels
    features: dict[str, Any] | None = None  # of the texts, kept for the dataset's other questions

    @classmethod
    def of(cls, snapshot: Snapshot) -> Examples:
        """A reviewer's label stands in for a post's votes, but does not undo their having split."""
        posts, cast = snapshot.posts, snapshot.counts.to_numpy()
        chosen = posts.label.to_numpy()[:, None] == np.array(snapshot.labels, dtype=object)
        counts = np.where(posts.decided.to_numpy()[:, None], chosen, cast)
        cast = np.where(cast.sum(axis=1, keepdims=True) > 1, cast, counts)
        is_test = (posts.split == "test").to_numpy()
        examples = cls(posts.text.tolist(), counts, is_test, cast=cast, values=snapshot.values)
        # With nothing else to learn from, there is nothing to hold test posts out from.
        nothing_withheld = replace(examples, withheld=np.zeros(len(posts), dtype=bool))
        return examples if examples.can_learn else nothing_withheld

    def once[Features](self, name: str, make: Callable[[], Features]) -> Features:
        """For what depends on the texts alone."""
        kept = {} if self.features is None else self.features
        if name not in kept:
            kept[name] = make()
        return kept[name]

    @property
    def votes(self) -> np.ndarray:
        return self.counts if self.cast is None else self.cast

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.counts.any(axis=1) & ~self.withheld

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)

    @cached_property
    def repeated(self) -> np.ndarray:
        return self.votes.sum(axis=1) > 1

    @cached_property
    def disagreed(self) -> np.ndarray:
        return ratings.disagreed(self.votes, self.values)

    @property
    def agreement(self) -> np.ndarray:
        """One-hot over agreed and split; all zeros for a post with fewer than two votes."""
        return np.eye(2, dtype=int)[self.disagreed.astype(int)] * self.repeated[:, None]

    @cached_property
    def copies(self) -> np.ndarray:
        return np.array([duplicate_group(text) for text in self.texts], dtype=np.int64)

    @property
    def groups(self) -> np.ndarray:
        """Posts of one group are never on both sides of a fit."""
        return self.copies if self.families is None else self.families

    @property
    def panel_size(self) -> int:
        """The dataset's usual number of votes on a post, and at least three."""
        sizes = self.votes[self.fitted & self.repeated].sum(axis=1)
        return max(3, int(np.median(sizes))) if len(sizes) else 3

    @property
    def can_learn(self) -> bool:
        return self.counts[self.fitted].any(axis=0).sum() > 1

    @property
    def can_learn_disagreement(self) -> bool:
        split = self.disagreed[self.fitted & self.repeated]
        return len(split) >= MIN_REPEATED_POSTS and 0 < split.sum() < len(split)


def fold_masks(examples: Examples, folds: int = FOLDS) -> tuple[np.ndarray, np.ndarray]:
    """Posts x folds: which posts each fold's model is fitted on, and which it scores.

    A post's fold comes from its text alone, so it stays put when posts are added or reordered.
    A post that no model sees, not even as a duplicate, is scored by every fold's model.
    """
    own = examples.groups[:, None] % folds == np.arange(folds)
    unseen = ~np.isin(examples.groups, examples.groups[examples.fitted])
    return examples.fitted[:, None] & ~own, own | unseen[:, None]


def fold_rows(examples: Examples, folds: int = FOLDS) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By fold, the rows that it fits on and those that it scores, where it has both."""
    pairs = zip(*(map(np.flatnonzero, mask.T) for mask in fold_masks(examples, folds)), strict=True)
    return {
        n: (fitted, held) for n, (fitted, held) in enumerate(pairs) if len(fitted) and len(held)
    }


def cross_fit(
    examples: Examples,
    score: Scorer,
    width: int,
    folds: int = FOLDS,
    progress: Progress = silent,
    dtype: type = float,
) -> np.ndarray:
    """Out-of-fold outputs, with NaN for posts that no model could be fitted for."""
    rows = fold_rows(examples, folds)
    total: np.ndarray = np.zeros((len(examples.texts), width), dtype)
    models = np.zeros(total.shape, np.int8)
    for number in range(folds):
        if number in rows:
            fitted, held = rows[number]
            outputs = score(fitted, held, part(progress, number / folds, (number + 1) / folds))
            total[held] += np.nan_to_num(outputs)
            models[held] += ~np.isnan(outputs)
        progress((number + 1) / folds)
    total[models == 0] = np.nan
    return np.divide(total, np.maximum(models, 1), out=total)
