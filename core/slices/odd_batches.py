"""Batches whose labels go against what the rest of the dataset would give their posts.

The measure is the AUC within a batch: how often, of two of its posts with different labels, a
witness ranks them as their labels do. Neither a batch's label mix nor its subject turns that over.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import wilson
from relook.core.slices import sides
from relook.core.store import origins, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

MOST_READ = 1_000  # of each batch's posts, drawn at random from more
MOST_LABELS = 6  # the commonest, whose pairs are tried
FEWEST = 5  # posts with each of two labels
NEIGHBOURS = 10
RISK = 0.01  # of naming any batch for its sampling noise alone
MARGIN = 0.1  # by which an AUC has to be off one half to mean something
SKILLED = 0.7  # an AUC
INVERTED, UNRELATED, CONTRADICTED = "inverted", "unrelated", "contradicted"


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
    if not run or len(run.batches) < 2:
        return []
    if not (kept := _memory(current.dataset, run.id)):
        kept[:] = [_sample(current.dataset, run)]
    return _found(current, kept[0]) if kept[0] else []


@lru_cache(maxsize=32)
def _memory(*state: object) -> list[Sample | None]:
    return []


def _found(current: CurrentLabels, sample: Sample) -> list[Finding]:
    names, side_of_label = sides.of_labels(current)
    every = sides.of_posts(current)
    side, near = (every[current.rows(ids)] for ids in (sample.post_ids, sample.nearest))
    priors = sample.priors.reindex(columns=current.labels, fill_value=0).to_numpy(float)
    chances = np.maximum(priors @ np.eye(len(names))[side_of_label], 1e-9)
    common = np.argsort(-np.bincount(side[side >= 0], minlength=len(names)), kind="stable")
    pairs = list(combinations(sorted(common[:MOST_LABELS]), 2))
    if not pairs:
        return []
    z = -ndtri(RISK / (3 * len(pairs) * len(np.unique(sample.batches))))
    by_models = {
        (a, b): _aucs(sample.batches, side, a, b, chances[:, a] / chances[:, b], z)
        for a, b in pairs
    }

    found = [
        _inverted(batch, names, pair)
        for pair, own in by_models.items()
        for batch in own.index[_is_inverted(own) & (own.others > 0.5 + MARGIN)]
    ]
    # Batches of like size that contradict each other leave the models with nothing to learn.
    if not found:
        found = _against_earlier(sample, side, near, names, pairs, z)
    if not found:
        found = _unrelated(by_models[tuple(sorted(common[:2]))])
    found += _contradicted(sample.batches, side, chances.argmax(axis=1), names, z)
    return sorted({one.batch: one for one in reversed(found)}.values())


def _aucs(
    batches: np.ndarray, side: np.ndarray, one: int, other: int, scores: np.ndarray, z: float
) -> pd.DataFrame:
    """By batch: `auc`, the `margin` that chance allows it, and the auc within the `others`."""
    rows = ((side == one) | (side == other)) & np.isfinite(scores)
    batch, is_one = batches[rows], side[rows] == one
    ranks = pd.Series(scores[rows]).groupby(batch).rank().to_numpy()
    ones, rest, rank_sum = (np.bincount(batch, x) for x in (is_one, ~is_one, ranks * is_one))
    own = pd.DataFrame({"ones": ones, "rest": rest, "wins": rank_sum - ones * (ones + 1) / 2})
    own = own[np.minimum(ones, rest) >= FEWEST]
    auc, weight = own.wins / (own.ones * own.rest), own.ones * own.rest / (own.ones + own.rest + 1)
    others = ((auc * weight).sum() - auc * weight) / (weight.sum() - weight)
    return pd.DataFrame({"auc": auc, "margin": z / (12 * weight) ** 0.5, "others": others})


def _is_inverted(aucs: pd.DataFrame) -> pd.Series:
    return aucs.auc < 0.5 - np.maximum(aucs.margin, MARGIN)


def _inverted(batch: int, names: list[str], pair: tuple[int, int]) -> Finding:
    one, other = (names[side] for side in pair)
    words = (
        f"Batch {batch} looks inverted: its posts with “{one}” are like other batches' posts with "
        f"“{other}”, and the other way round."
    )
    return Finding(int(batch), INVERTED, words)


def _against_earlier(
    sample: Sample, side: np.ndarray, near: np.ndarray, names: list[str], pairs: list, z: float
) -> list[Finding]:
    """The witnesses are the labels of a post's nearest posts in earlier batches."""
    found: list[Finding] = []
    counts = sample.nearest_batches < sample.batches[:, None]
    while True:
        fresh = []
        for one, other in pairs:
            ones, rest = (((near == label) & counts).sum(axis=1) for label in (one, other))
            shares = np.where(ones + rest, ones, np.nan) / np.maximum(ones + rest, 1)
            own = _aucs(sample.batches, side, one, other, shares, z)
            fresh += [_inverted(n, names, (one, other)) for n in own.index[_is_inverted(own)]]
        if not fresh:
            return found
        # The first is no witness against later ones, which may only disagree with it.
        found.append(first := min(fresh))
        counts &= (sample.nearest_batches != first.batch) & (sample.batches != first.batch)[:, None]


def _unrelated(aucs: pd.DataFrame) -> list[Finding]:
    """As when a column was sorted by itself, so that labels and posts no longer line up."""
    clearly_less = aucs.auc + aucs.margin < aucs.others
    odd = aucs[(aucs.others > SKILLED) & clearly_less & (aucs.auc < 0.5 + MARGIN / 2)]
    words = (
        "Batch {} is unlike the others: the models that foretell the others' labels do no better "
        "than chance on it. Its labels may be in the wrong rows."
    )
    return [Finding(int(batch), UNRELATED, words.format(batch)) for batch in odd.index]


def _contradicted(
    batches: np.ndarray, side: np.ndarray, guesses: np.ndarray, names: list[str], z: float
) -> list[Finding]:
    """A batch of one label has no AUC. Here the models agree with that label elsewhere only."""
    posts = pd.DataFrame({"batch": batches, "side": side, "agreed": guesses == side})[side >= 0]
    own = posts.groupby(["batch", "side"]).agreed.agg(agreed="sum", posts="size")
    others = own.groupby("side").transform("sum") - own
    is_all = own.groupby("batch").posts.transform("sum") - own.posts < FEWEST
    most = wilson(own.agreed / own.posts, own.posts, z)[1]
    least = wilson(others.agreed / others.posts, others.posts, z)[0]
    return [
        Finding(
            int(batch),
            CONTRADICTED,
            f"Batch {batch} is unlike the others: the models agree with {row.agreed:,} of "
            f"{counted(row.posts, 'post')} to which it gives “{names[label]}”.",
        )
        for (batch, label), row in own[is_all & (most < least / 2)].iterrows()
    ]


def _sample(dataset: Dataset, run: Run) -> Sample | None:
    """None unless several batches brought posts."""
    workspace = dataset.workspace
    post_ids = results.predictions(workspace, run).index
    batches = origins.batch_numbers(dataset, run.batches, post_ids)
    if not len(batches) or batches.min() == batches.max():
        return None
    priors = results.priors(workspace, run)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(priors.notna().all(axis=1)))
    rows = np.sort(rows[pd.Series(rows).groupby(batches[rows]).cumcount() < MOST_READ])
    nearest = results.nearest(workspace, run).iloc[rows, :NEIGHBOURS].to_numpy()
    near_batches = batches[post_ids.searchsorted(nearest)]
    return Sample(
        post_ids[rows].to_numpy(), batches[rows], priors.iloc[rows], nearest, near_batches
    )
