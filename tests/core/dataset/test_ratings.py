"""Which ratings are far apart, and when they amount to disagreement."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook.core.dataset import ratings
from relook.core.dataset.votes import leading

FIVE = np.arange(1.0, 6)


def counted(votes):
    return np.bincount([int(vote) - 1 for vote in votes], minlength=5)[None]


@pytest.mark.parametrize(
    ("values", "nearest_far"),
    [
        ([0, 1], 1),
        ([0, 0.5, 1], 1),
        ([0, 0.33, 0.66, 1], 0.66),
        (range(-3, 2), -1),
        ([1, 4, 5], 4),
        (range(1, 8), 4),
        (range(1, 11), 5),
        (range(101), 40),
    ],
)
def test_what_is_far_from_the_lowest_rating(values, nearest_far):
    values = np.array(values, float)
    assert (ratings.at_odds(len(values), values)[0] == (values >= nearest_far)).all()


@pytest.mark.parametrize(
    ("votes", "split", "camps"),
    [
        ("", False, False),
        ("3344", False, False),
        ("23334", False, False),
        ("11115", False, False),
        ("13", True, False),
        ("115", True, False),
        ("1122334455", True, False),
        ("222444", True, True),
        ("112455", True, True),
    ],
)
def test_camps_are_told_from_scatter_and_from_one_stray_rating(votes, split, camps):
    assert ratings.disagreed(counted(votes), FIVE).tolist() == [split]
    assert (ratings.camps(counted(votes), FIVE) > 0).tolist() == [camps]


@given(st.lists(st.integers(1, 5), min_size=2, max_size=30))
def test_spread_is_the_mean_distance_and_shares_have_their_votes_median(votes):
    counts, distances = counted(votes), [abs(a - b) for a, b in combinations(votes, 2)]
    assert ratings.spread(counts, FIVE) == pytest.approx([np.mean(distances) / 4])
    assert leading(counts / len(votes), FIVE) == leading(counts, FIVE)
