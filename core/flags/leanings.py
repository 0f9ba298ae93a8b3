"""A vote for a label says less when its annotator picks that label more readily than others do."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from relook.core.flags.folds import Examples
from relook.core.standing import Standing

# The precision of a prior that an annotator has no leaning; about ten votes' worth.
RELUCTANCE = 2.0


def owed_to_leanings(standing: Standing, examples: Examples, priors: np.ndarray) -> np.ndarray:
    """For each post and label, how much of its votes comes from who happened to be asked.

    A leaning is a shift in log odds, estimated from the annotator's votes on other posts.
    """
    votes, owed = standing.votes[standing.votes.annotator != ""], np.zeros(priors.shape)
    rows = standing.posts.index.get_indexer(votes.post_id)
    usable = np.isfinite(priors).all(axis=1)[rows]
    votes, rows = votes[usable], rows[usable]
    if not len(rows):
        return owed
    chosen = np.eye(priors.shape[1])[pd.Index(standing.labels).get_indexer(votes.label)]
    expected = priors[rows] + standing.counts.to_numpy()[rows] - chosen
    expected /= expected.sum(axis=1, keepdims=True)

    def of_other_votes(values: np.ndarray) -> np.ndarray:
        own = pd.DataFrame(values * examples.fitted[rows, None])
        return (own.groupby(votes.annotator.to_numpy()).transform("sum") - own).to_numpy()

    leanings = of_other_votes(chosen - expected)
    leanings = leanings / (of_other_votes(expected * (1 - expected)) + RELUCTANCE)
    # Each label's shift was measured against the rest, which the others' shifts partly repeat.
    tilted = softmax(np.log(expected) + leanings * (1 - 1 / priors.shape[1]), axis=1)
    np.add.at(owed, rows, tilted - expected)
    return owed
