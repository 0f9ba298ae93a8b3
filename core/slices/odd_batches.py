"""Batches whose labels go against what the rest of the dataset would give their posts.

The measure is the AUC within a batch: how often, of two of its posts with different labels, the
out-of-fold models rank them as their labels do. A label mix cannot change that, and a new subject
can only bring it down towards one half.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import wilson
from relook.core.slices import sides
from relook.core.store import origins, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

MOST_READ = 50_000  # posts, drawn at random and shared out among the batches
LEAST_READ = 200  # of one batch, however many there are
MOST_LABELS = 6  # the commonest, whose pairs are tried
FEWEST = 5  # posts with each of two labels
NEIGHBOURS = 10
RISK = 0.01  # of naming any batch for its sampling noise alone
MARGIN = 0.1  # by which an AUC has to be off one half to mean something
SKILLED = 0.7  # an AUC
INVERTED, UNRELATED, CONTRADICTED = "inverted", "unrelated", "contradicted"
Pair = tuple[int, int]  # of sides


class Finding(NamedTuple):
    batch: int
    kind: str
    words: str


@dataclass(frozen=True)
class Sample:
    """Of the posts that a run scored."""

    post_ids: np.ndarray
    batches: np.ndarray
    priors: pd.DataFrame  # out of fold, by label
    nearest: np.ndarray  # post ids
    nearest_batches: np.ndarray


def find(current: CurrentLabels, run: Run | None) -> list[Finding]:
    """By today's labels, so that a batch is no longer named once it has been mended."""
    if not run or len(run.batches) < 2 or len(current.labels) < 2:
        return []
    if not (kept := _memory(current.dataset, run.id)):
        kept[:] = [_sample(current.dataset, run)]
    return Check(current, kept[0]).findings() if kept[0] else []


class Check:
    def __init__(self, current: CurrentLabels, sample: Sample) -> None:
        self.sample, self.numbers = sample, np.unique(sample.batches).tolist()
        self.names, side_of_label = sides.of_labels(current)
        every, count = sides.of_posts(current), len(self.names)
        self.side = every[current.rows(sample.post_ids)]
        self.near = every[current.rows(sample.nearest)]
        priors = sample.priors.reindex(columns=current.labels, fill_value=0).to_numpy(float)
        self.chances = np.maximum(priors @ np.eye(count)[side_of_label], 1e-9)
        common = np.argsort(-np.bincount(self.side[self.side >= 0], minlength=count), kind="stable")
        self.pairs: list[Pair] = list(combinations(common[:MOST_LABELS].tolist(), 2))
        # Each pair in each batch is tried in three ways.
        self.z = -ndtri(RISK / (3 * len(self.pairs) * len(self.numbers)))

    def findings(self) -> list[Finding]:
        """At most one for a batch."""
        chances = self.chances.T
        aucs = {(a, b): self._aucs((a, b), chances[a] / chances[b]) for a, b in self.pairs}
        inverted = [
            self._inverted(batch, pair)
            for pair, own in aucs.items()
            for batch in _turned_over(own[own.others > 0.5 + MARGIN])
        ]
        # Batches of like size that contradict each other leave the models with nothing to learn.
        found = inverted or list(self._against_earlier())
        found += [*self._unrelated(aucs[self.pairs[0]]), *self._contradicted()]
        if len(self.numbers) == 2:  # which can only differ from each other
            return found[:1]
        return sorted({one.batch: one for one in reversed(found)}.values())

    def _aucs(self, pair: Pair, scores: np.ndarray) -> pd.DataFrame:
        """By batch: `auc`, the `margin` that chance allows it, and the auc within the `others`."""
        rows = np.isin(self.side, pair) & np.isfinite(scores)
        batch, is_first = self.sample.batches[rows], self.side[rows] == pair[0]
        ranks = pd.Series(scores[rows]).groupby(batch).rank().to_numpy()
        sums = (np.bincount(batch, one) for one in (is_first, ~is_first, ranks * is_first))
        own = pd.DataFrame(dict(zip(("firsts", "seconds", "ranks"), sums, strict=True)))
        own = own[np.minimum(own.firsts, own.seconds) >= FEWEST]
        auc = (own.ranks / own.firsts - (own.firsts + 1) / 2) / own.seconds
        weight = 12 * own.firsts * own.seconds / (own.firsts + own.seconds + 1)  # 1 / variance
        others = ((auc * weight).sum() - auc * weight) / (weight.sum() - weight)
        return pd.DataFrame({"auc": auc, "margin": self.z / weight**0.5, "others": others})

    def _inverted(self, batch: int, pair: Pair) -> Finding:
        """Of only two batches, the earlier sets the standard."""
        first, second = (self.names[side] for side in pair)
        others = "other batches'"
        if len(self.numbers) == 2:
            others, batch = f"batch {self.numbers[0]}'s", self.numbers[1]
        words = (
            f"Batch {batch} looks inverted: its posts with “{first}” are like {others} posts with "
            f"“{second}”, and the other way round."
        )
        return Finding(batch, INVERTED, words)

    def _against_earlier(self) -> Iterator[Finding]:
        """In place of the models, the labels of a post's nearest posts in earlier batches."""
        batches, near_batches = self.sample.batches[:, None], self.sample.nearest_batches
        heard = near_batches < batches

        def turned_over(pair: Pair) -> list[int]:
            firsts, seconds = (((self.near == side) & heard).sum(axis=1) for side in pair)
            both = firsts + seconds
            return _turned_over(self._aucs(pair, firsts / np.where(both, both, np.nan)))

        while found := [(batch, pair) for pair in self.pairs for batch in turned_over(pair)]:
            batch, pair = min(found)
            yield self._inverted(batch, pair)
            # Later batches may have differed only from this one.
            heard &= (near_batches != batch) & (batches != batch)

    def _unrelated(self, aucs: pd.DataFrame) -> Iterator[Finding]:
        """As when a column was sorted by itself, so that labels and posts no longer line up."""
        is_worse = (aucs.others > SKILLED) & (aucs.auc + aucs.margin < aucs.others)
        for batch in aucs.index[is_worse & (aucs.auc < 0.5 + MARGIN / 2)].tolist():
            words = (
                f"Batch {batch} is unlike the others: the models that foretell their labels do no "
                "better than chance on it. Its labels may be swapped, or in the wrong rows."
            )
            yield Finding(batch, UNRELATED, words)

    def _contradicted(self) -> Iterator[Finding]:
        """A batch of one label has no AUC. The models may take its posts for another label's."""
        labelled = self.side >= 0
        batches, side, chances = (
            x[labelled] for x in (self.sample.batches, self.side, self.chances)
        )
        mixes = pd.Series(side).groupby(batches).value_counts().unstack(fill_value=0)
        for batch, counts in mixes[mixes.sum(axis=1) - mixes.max(axis=1) < FEWEST].iterrows():
            own, label = batches == batch, counts.idxmax()
            alike, unlike = (chances[~own & ((side == label) == x), label] for x in (True, False))
            if min(len(alike), len(unlike)) < FEWEST:
                continue
            bar = (np.median(alike) + np.median(unlike)) / 2
            hits, false_hits = (alike > bar).mean(), (unlike > bar).mean()
            share = (chances[own & (side == label), label] > bar).mean()
            at_most = wilson(share, counts.max(), self.z)[1]
            if hits - false_hits > 3 * MARGIN and at_most < (hits + false_hits) / 2:
                words = (
                    f"Batch {batch} is unlike the others: it gives “{self.names[label]}” to posts "
                    "that are more like those which have another label elsewhere."
                )
                yield Finding(batch, CONTRADICTED, words)


def _turned_over(aucs: pd.DataFrame) -> list[int]:
    return aucs.index[aucs.auc < 0.5 - np.maximum(aucs.margin, MARGIN)].tolist()


@lru_cache(maxsize=32)
def _memory(*state: object) -> list[Sample | None]:
    return []


def _sample(dataset: Dataset, run: Run) -> Sample | None:
    """None unless the run scored posts of several batches."""
    workspace = dataset.workspace
    post_ids = results.predictions(workspace, run).index
    batches = origins.batch_numbers(dataset, run.batches, post_ids)
    if (count := len(pd.unique(batches))) < 2:
        return None
    priors = results.priors(workspace, run)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(priors.notna().all(axis=1)))
    places = pd.Series(rows).groupby(batches[rows]).cumcount()
    rows = np.sort(rows[places < max(MOST_READ // count, LEAST_READ)])
    if len(pd.unique(batches[rows])) < 2:
        return None
    nearest = results.nearest(workspace, run).iloc[rows, :NEIGHBOURS].to_numpy()
    near_batches = batches[post_ids.searchsorted(nearest)]
    return Sample(
        post_ids[rows].to_numpy(), batches[rows], priors.iloc[rows], nearest, near_batches
    )
