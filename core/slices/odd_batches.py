"""Batches whose labels go against what the rest of the dataset would give their posts.

The measure is the AUC within a batch: how often, of two of its posts with different labels, the
out-of-fold models rank them as their labels do. A label mix cannot change that, and a new subject
can only bring it down towards one half.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import wilson
from relook.core.slices import batch_sample, sides
from relook.core.slices.batch_sample import Sample
from relook.core.store.runs import Run

MOST_LABELS = 6  # the commonest, whose pairs are tried
FEWEST = 5  # posts with each of two labels
RISK = 0.01  # of naming any batch for its sampling noise alone
MARGIN = 0.1  # by which an AUC has to be off one half to mean something
SKILLED = 0.7  # an AUC
INVERTED, UNRELATED, CONTRADICTED = "inverted", "unrelated", "contradicted"
Pair = tuple[int, int]  # of sides


class Finding(NamedTuple):
    batch: int
    kind: str
    words: str


def find(current: CurrentLabels, run: Run | None) -> list[Finding]:
    """By today's labels, so that a batch is no longer named once it has been mended."""
    if not run or len(run.batches) < 2 or len(current.labels) < 2:
        return []
    if not (kept := _memory(current.dataset, run.id)):
        kept[:] = [batch_sample.draw(current.dataset, run)]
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
        # A reviewer's label outranks the votes, so those no longer matter.
        votes = sample.votes[~current.posts.decided.to_numpy()[current.rows(sample.votes.post_id)]]
        side_of = dict(zip(current.labels, side_of_label.tolist(), strict=True))
        self.votes = votes.assign(side=votes.label.map(side_of))
        # Each pair is tried in three ways on a batch's posts, and in one on its later votes.
        tries = 3 * len(self.numbers) + votes.batch.nunique()
        self.z = -ndtri(RISK / (tries * len(self.pairs)))

    def findings(self) -> list[Finding]:
        """At most one for a batch."""
        # Such votes change the labels of earlier batches' posts, which would then get the blame.
        if (against_votes := sorted(self._against_earlier_votes())) or len(self.numbers) < 2:
            return against_votes
        aucs = {pair: self._aucs(pair, self._odds(pair)) for pair in self.pairs}
        inverted = [
            self._inverted(batch, pair)
            for pair, own in aucs.items()
            for batch in _inverted_batches(own[own.others > 0.5 + MARGIN])
        ]
        # Batches of like size that contradict each other leave the models with nothing to learn.
        findings = inverted or list(self._against_earlier())
        findings += [*self._unrelated(aucs[self.pairs[0]]), *self._contradicted()]
        if len(self.numbers) == 2:  # which can only differ from each other
            return findings[:1]
        return sorted({one.batch: one for one in reversed(findings)}.values())

    def _odds(self, pair: Pair) -> np.ndarray:
        return self.chances[:, pair[0]] / self.chances[:, pair[1]]

    def _aucs(self, pair: Pair, scores: np.ndarray) -> pd.DataFrame:
        rows = np.isin(self.side, pair)
        is_first = self.side[rows] == pair[0]
        return _within_batches(self.sample.batches[rows], is_first, scores[rows], self.z)

    def _against_earlier_votes(self) -> Iterator[Finding]:
        """In place of the models, the votes that earlier batches gave on the very same posts."""
        votes = self.votes
        while suspects := [(n, pair) for pair in self.pairs for n in self._opposed(votes, pair)]:
            batch, pair = min(suspects)
            first, second = (self.names[side] for side in pair)
            words = (
                f"Batch {batch} looks inverted: it votes “{first}” on posts where earlier batches "
                f"voted “{second}”, and the other way round."
            )
            yield Finding(batch, INVERTED, words)
            votes = votes[votes.batch != batch]

    def _opposed(self, votes: pd.DataFrame, pair: Pair) -> list[int]:
        """Each batch has one say on a post, however many votes it has there."""
        own = votes[votes.side.isin(pair)]
        share = (own.side == pair[0]).groupby([own.post_id, own.batch]).mean()
        by_post = share.groupby("post_id")
        earlier = (by_post.cumsum() - share) / by_post.cumcount().replace(0, np.nan)
        says = pd.DataFrame({"share": share, "earlier": earlier}).reset_index()
        says = says[says.earlier.notna() & (says.share != 0.5)]
        batches, is_first = says.batch.to_numpy(), (says.share > 0.5).to_numpy()
        aucs = _within_batches(batches, is_first, says.earlier.to_numpy(), self.z)
        inverted = _inverted_batches(aucs)
        # Corrections go against earlier votes too, but there the models side with the batch.
        # That counts only while they learn mostly from posts that it has not voted on.
        odds = self._odds(pair)[self.sample.post_ids.searchsorted(says.post_id)]
        backing = _within_batches(batches, is_first, odds, self.z).auc
        reach = says.batch.value_counts() / max(self.sample.votes.post_id.nunique(), 1)
        is_small = reach * self.sample.share_voted_later < 0.5
        return [n for n in inverted if not (is_small[n] and backing[n] > 0.5 + MARGIN)]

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
        is_earlier = near_batches < batches

        def inverted_in(pair: Pair) -> list[int]:
            firsts, seconds = (((self.near == side) & is_earlier).sum(axis=1) for side in pair)
            both = firsts + seconds
            return _inverted_batches(self._aucs(pair, firsts / np.where(both, both, np.nan)))

        while suspects := [(batch, pair) for pair in self.pairs for batch in inverted_in(pair)]:
            batch, pair = min(suspects)
            yield self._inverted(batch, pair)
            # Later batches may have differed only from this one.
            is_earlier &= (near_batches != batch) & (batches != batch)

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


def _within_batches(
    batches: np.ndarray, is_first: np.ndarray, scores: np.ndarray, z: float
) -> pd.DataFrame:
    """By batch: `auc`, the `margin` that chance allows it, and the auc within the `others`."""
    batches, is_first, scores = (x[np.isfinite(scores)] for x in (batches, is_first, scores))
    ranks = pd.Series(scores).groupby(batches).rank().to_numpy()
    sums = (np.bincount(batches, one) for one in (is_first, ~is_first, ranks * is_first))
    own = pd.DataFrame(dict(zip(("firsts", "seconds", "ranks"), sums, strict=True)))
    own = own[np.minimum(own.firsts, own.seconds) >= FEWEST]
    auc = (own.ranks / own.firsts - (own.firsts + 1) / 2) / own.seconds
    weight = 12 * own.firsts * own.seconds / (own.firsts + own.seconds + 1)  # 1 / variance
    others = ((auc * weight).sum() - auc * weight) / (weight.sum() - weight)
    return pd.DataFrame({"auc": auc, "margin": z / weight**0.5, "others": others})


def _inverted_batches(aucs: pd.DataFrame) -> list[int]:
    return aucs.index[aucs.auc < 0.5 - np.maximum(aucs.margin, MARGIN)].tolist()


@lru_cache(maxsize=32)
def _memory(*state: object) -> list[Sample | None]:
    return []
