from math import exp, log
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from relook.core.signals import guessing
from relook.core.signals.carelessness import assess
from relook.core.signals.panel import Panel


def panel_of(posts, people, yes):
    votes = pd.DataFrame({"post_id": posts, "annotator": pd.Categorical(people)})
    return Panel.of(votes.assign(from_round=False), yes[:, None], np.array([0.5]))


def test_the_likelihood_is_that_of_the_formula_vote_by_vote():
    votes = [(-2.0, 0), (-2.0, 1), (-0.5, 0), (0.25, 1), (1.5, 0), (1.5, 1), (1.5, 1)]
    counts, habits = np.zeros((2, len(guessing.LEVELS))), [0.2, 0.5]
    for z, yes in votes:
        counts[yes, list(guessing.LEVELS).index(z)] += 1
    fits = guessing.log_likelihood(counts.reshape(1, -1), np.array(habits))[0]
    for row, column in [(2, 3), (7, 12), (11, 20)]:
        share, slope, total = guessing.SHARES[row], guessing.SLOPES[column], 0
        for shift, prior in zip(guessing.SHIFTS, guessing.SHIFT_PRIOR, strict=True):
            for habit in habits:
                logs = 0
                for z, yes in votes:
                    chance = (1 - share) * NormalDist().cdf(slope * z + shift) + share * habit
                    logs += log(chance if yes else 1 - chance)
                total += prior * exp(logs) / 2
        assert fits[row, column] == pytest.approx(log(total), abs=1e-4)


def test_the_forecast_is_the_beta_binomials():
    rng, posts = np.random.default_rng(0), np.arange(20_000).repeat(4)
    yes = rng.random(len(posts)) < rng.beta(0.5, 1.5, 20_000)[posts]
    expected = panel_of(posts, np.arange(len(posts)) % 4, yes).expected(np.ones(4))[:, 0]
    others = yes.reshape(-1, 4).sum(axis=1)[posts] - yes
    assert expected == pytest.approx((0.5 + others) / (2 + 3), abs=0.01)


def crowd(rng, people, posts):
    """Four of the people see each post, and each has a bar of their own."""
    who = rng.random((posts, people)).argsort(axis=1)[:, :4].ravel()
    post = np.arange(posts).repeat(4)
    return post, who, rng.normal(0, 0.35, len(who)) - rng.normal(0.4, 0.3, people)[who]


def test_intervals_hold_the_planted_shares_in_a_crowd():
    rng = np.random.default_rng(0)
    post, who, noise = crowd(rng, 200, 10_000)
    shares = np.append(np.repeat([0.3, 0.5, 0.7], 10), np.zeros(170))
    careful = rng.normal(size=10_000)[post] + noise > 0
    yes = np.where(rng.random(len(who)) < shares[who], rng.random(len(who)) < 0.5, careful)
    found = assess(panel_of(post, who, yes))
    held = (found.guessing_low <= shares) & (shares <= found.guessing_high)
    assert held[:30].mean() >= 0.85 and held[30:].mean() >= 0.93
    assert found.careless[10:30].all() and found.careless[30:].sum() <= 1


def test_a_minority_scattered_through_a_crowd_is_not_careless():
    rng = np.random.default_rng(0)
    post, who, noise = crowd(rng, 100, 3000)
    views = rng.normal(size=(2, 3000))
    found = assess(panel_of(post, who, views[(who < 15) * 1, post] + noise > 0))
    assert not found.careless.any() and not found.minority[15:].any()
    assert found.minority[:15].sum() >= 10
