"""The posts and votes on which batches are compared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.store import origins, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

MOST_READ = 50_000  # posts, drawn at random and shared out among the batches
LEAST_READ = 200  # of one batch, however many there are
NEIGHBOURS = 10


@dataclass(frozen=True)
class Sample:
    """Of the posts that a run scored. Each counts for the first batch that has a vote on it."""

    post_ids: np.ndarray
    batches: np.ndarray
    priors: pd.DataFrame  # out of fold, by label
    nearest: np.ndarray  # post ids
    nearest_batches: np.ndarray
    votes: pd.DataFrame  # post_id, label, batch; on the posts that a later batch voted on
    share_voted_later: float  # of all the run's posts


def draw(dataset: Dataset, run: Run) -> Sample | None:
    """None unless several batches gave the run its posts or votes."""
    workspace = dataset.workspace
    post_ids = results.predictions(workspace, run).index
    batches = origins.batch_numbers(dataset, run.batches, post_ids)
    later = origins.voted_on_later(dataset, run.batches)
    if later.empty and len(pd.unique(batches)) < 2:
        return None
    read = later.post_id.iloc[_some_of_each(later.batch_id.to_numpy())].unique()
    votes = origins.imported_votes(dataset, run.batches, read.tolist())
    first = votes.groupby("post_id").batch.min()
    batches[post_ids.get_indexer(first.index)] = first

    priors = results.priors(workspace, run)
    is_scored, is_read = priors.notna().all(axis=1).to_numpy(), post_ids.isin(read)
    others = np.flatnonzero(is_scored & ~post_ids.isin(later.post_id))
    rows = np.union1d(others[_some_of_each(batches[others])], np.flatnonzero(is_scored & is_read))
    if not len(rows):
        return None
    nearest = results.nearest(workspace, run).iloc[rows, :NEIGHBOURS].to_numpy()
    return Sample(
        post_ids[rows].to_numpy(),
        batches[rows],
        priors.iloc[rows],
        nearest,
        batches[post_ids.searchsorted(nearest)],
        votes[votes.post_id.isin(post_ids[rows])],
        later.post_id.nunique() / len(post_ids),
    )


def _some_of_each(batches: np.ndarray) -> np.ndarray:
    """Positions."""
    rows = np.random.default_rng(0).permutation(len(batches))
    places = pd.Series(rows).groupby(batches[rows]).cumcount()
    return rows[places < max(MOST_READ // max(len(pd.unique(batches)), 1), LEAST_READ)]
