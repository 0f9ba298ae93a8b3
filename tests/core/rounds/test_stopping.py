"""The early stop, against going through every way that the votes could fall."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook.core.rounds import stopping

SCALE = np.array([1.0, 2.0, 3.0])


def label(votes, values):
    if values is not None:
        return np.abs(values - np.median(values[list(votes)])).argmin()
    counts = np.bincount(votes, minlength=3)
    return counts.argmax() if (counts == counts.max()).sum() == 1 else "tie"


def settled(votes, left, values):
    ends = {label([*votes, *more], values) for more in product(range(3), repeat=left)}
    return len(ends) == 1


def tally(votes):
    return np.bincount(votes, minlength=3)[None]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=5), st.integers(0, 4), st.booleans())
def test_a_post_is_settled_just_when_no_votes_could_change_it(votes, left, ordered):
    values = SCALE if ordered else None
    own = tally(votes), np.array([left]), values
    assert stopping.is_settled(*own)[0] == settled(votes, left, values)
    enough = (
        size
        for size in range(left + 1)
        for more in product(range(3), repeat=size)
        if settled([*votes, *more], left - size, values)
    )
    assert stopping.fewest_votes(*own)[0] == next(enough)


@pytest.mark.parametrize("values", [None, SCALE])
def test_the_expected_votes_are_those_that_an_urn_draws(values):
    rng, alpha, drawn = np.random.default_rng(0), np.array([1.0, 2.0, 0.5]), []
    for shares in rng.dirichlet(alpha, 3000):
        votes = [0]
        while not stopping.is_settled(tally(votes), np.array([5 - len(votes)]), values)[0]:
            votes.append(rng.choice(3, p=shares))
        drawn.append(len(votes) - 1)
    expected = stopping.expected_votes(alpha[None], tally([0]), np.array([4]), values)
    assert expected[0] == pytest.approx(np.mean(drawn), abs=0.05)
