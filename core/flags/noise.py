"""How many single votes are wrong in one direction, as far as the dataset itself shows.

A model expects the common label nearly everywhere, so its doubt of a rare one proves nothing.
Chances are therefore compared as likelihood ratios, in which the labels' frequencies cancel.
"""

import numpy as np

from relook.core.signals.intervals import wilson

# Shares of the rival label's posts. A model that tells the two apart well is sure of them all.
SUREST = np.array([0.15, 0.3, 0.6, 1])
CAUTION = 0.5  # standard errors, since a rare label's noise rests on a post or two
# By Markov's inequality, at most one in this many of a label's posts reaches each ratio.
DOUBTFUL, BLATANT = 2, 20
LEAST_ODDS = 1 / 3  # for a rare rival, whose ratio is high long before it is likely


def likelihood_ratios(chances: np.ndarray, labels: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """How many times more each post reads like its rivals' posts than like its labels'.

    Both are masks over the labels, for each post or for all.
    """
    totals = chances.sum(axis=0)
    own, theirs = ((chances * one).sum(axis=1) / (one @ totals) for one in (labels, rivals))
    return theirs / own


def noise_rate(ratios: np.ndarray, has_label: np.ndarray) -> float:
    """The share of the rival's posts that got the label, from the posts of both.

    It is read off the posts that most surely belong to the rival, and from as many of them as
    bound it most tightly (the best-bin estimate of Garg et al. 2021).
    """
    if has_label.all():
        return 0
    sizes = np.ceil(SUREST * (~has_label).sum()).astype(int)
    rates = has_label[np.argsort(-ratios, kind="stable")].cumsum()[sizes - 1] / sizes
    best = wilson(rates, sizes)[1].argmin()
    return float(wilson(rates, sizes, CAUTION)[0][best])


def wrong_votes(
    chances: np.ndarray, labels: np.ndarray, suspects: np.ndarray, label: int, rival: int
) -> int:
    """About how many of the `suspects`, which are rows with the label, should have the rival."""
    both = np.flatnonzero((labels == label) | (labels == rival))
    ratios = likelihood_ratios(chances[:, [label, rival]], *np.eye(2))
    slips = noise_rate(ratios[both], labels[both] == label) * (labels == rival).sum()
    ratios, odds = ratios[suspects], chances[suspects, rival] / chances[suspects, label]
    doubtful = ((ratios >= DOUBTFUL) & (odds >= LEAST_ODDS)).sum()
    return int(max(min(round(slips), doubtful), (ratios >= BLATANT).sum()))
