"""What more votes are expected to correct, and the intervals of a report."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from relook.core.rounds import yields
from relook.core.signals.intervals import mean_share


def by_every_sequence(alpha, counts, bought, panel):
    """The expected corrections of one post, from each order in which its votes could come."""

    def leaders(votes):
        return np.flatnonzero(votes == votes.max())

    total = 0
    for sequence in itertools.product(range(len(alpha)), repeat=panel - counts.sum()):
        chance, urn = 1, alpha.copy()
        for label in sequence:
            chance *= urn[label] / urn.sum()
            urn[label] += 1
        truth, new = (
            leaders(counts + np.bincount(s, minlength=len(alpha)))
            for s in (sequence, sequence[:bought])
        )
        if len(new) == 1:
            total += chance * ((new[0] in truth) - np.isin(leaders(counts), truth).mean())
    return total


@pytest.mark.parametrize(
    "counts", [[1, 0], [2, 1], [0, 3], [1, 1], [0, 1, 0], [1, 2, 0], [1, 1, 1]]
)
def test_expected_corrections_match_a_walk_through_every_outcome(counts):
    counts = np.array(counts)
    alpha = counts + np.random.default_rng(counts.sum()).gamma(1, 2, len(counts))
    (gains,) = yields.expected_corrections(alpha[None], counts[None], np.array([7]))
    for bought in range(1, 8 - counts.sum()):
        assert gains[bought] == pytest.approx(
            by_every_sequence(alpha, counts, bought, 7), abs=1e-12
        )


def test_votes_that_cannot_overturn_a_label_are_worth_nothing():
    (gains,) = yields.expected_corrections(
        np.array([[5.1, 30]]), np.array([[5, 0]]), np.array([11])
    )
    assert not gains[:6].any() and gains[6] > 0.2


@given(st.integers(0, 10**6), st.integers(1, 300))
def test_votes_are_allotted_within_the_budget_and_spread_over_clusters(seed, budget):
    rng = np.random.default_rng(seed)
    clusters = np.arange(1000) % 10
    gains = (
        np.pad(rng.random((1000, 6)).cumsum(axis=1), ((0, 0), (1, 0)))
        * (1 + 9 * (clusters == 0))[:, None]
    )
    gains[:, 1] = 0
    wanted = yields.allot(gains, clusters, budget, np.zeros(1000, int))
    assert budget - 2 < wanted.sum() <= budget and 1 not in wanted
    assert wanted[clusters == 0].sum() <= max(budget / 4, 6) + 1


@given(st.integers(1, 200), st.floats(0, 1))
def test_an_interval_is_wilsons(posts, share):
    hits = round(posts * share)
    expected = binomtest(hits, posts).proportion_ci(method="wilson")
    assert mean_share(np.arange(posts) < hits)[1:] == pytest.approx(tuple(expected), abs=1e-4)
