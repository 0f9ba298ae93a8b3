"""A vote for a label says less when its annotator picks that label more readily than others do."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from relook.core.dataset.ratings import places
from relook.core.dataset.snapshot import Snapshot
from relook.core.signals.folds import Examples

# The precision of a prior that an annotator has no bias; about ten votes' worth.
RELUCTANCE = 2.0


def votes_owed_to_bias(snapshot: Snapshot, examples: Examples, priors: np.ndarray) -> np.ndarray:
    """For each post and label, how much of its votes comes from who happened to be asked.

    A bias is a shift in log odds, estimated from the annotator's votes on other posts. On a
    scale it is one tilt, towards higher or lower ratings.
    """
    votes, owed = snapshot.votes[snapshot.votes.annotator != ""], np.zeros(priors.shape)
    rows = snapshot.posts.index.get_indexer(votes.post_id)
    usable = np.isfinite(priors).all(axis=1)[rows]
    votes, rows = votes[usable], rows[usable]
    if not len(rows):
        return owed
    chosen = np.eye(priors.shape[1])[pd.Index(snapshot.labels).get_indexer(votes.label)]
    expected = priors[rows] + snapshot.counts.to_numpy()[rows] - chosen
    expected /= expected.sum(axis=1, keepdims=True)

    def of_other_votes(values: np.ndarray) -> np.ndarray:
        own = pd.DataFrame(values * examples.fitted[rows, None])
        return (own.groupby(votes.annotator.to_numpy()).transform("sum") - own).to_numpy()

    def shifts(surprise: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return of_other_votes(surprise) / (of_other_votes(variance) + RELUCTANCE)

    if examples.values is None:
        # Each label's shift was measured against the rest, which the others' shifts partly repeat.
        biases = shifts(chosen - expected, expected * (1 - expected)) * (1 - 1 / priors.shape[1])
    else:
        tilt = 2 * places(examples.values)[:, None]
        mean = expected @ tilt
        biases = shifts(chosen @ tilt - mean, expected @ tilt**2 - mean**2) * tilt.T
    biased = softmax(np.log(expected) + biases, axis=1)
    np.add.at(owed, rows, biased - expected)
    return owed
