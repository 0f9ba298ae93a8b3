"""The heads, the stack and the posterior, against scikit-learn, SciPy and simulation."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.sparse.linalg import aslinearoperator
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from relook.core.signals import ridge
from relook.core.signals.folds import Examples, cross_fit
from relook.core.signals.posterior import chance_of_split, chance_outvoted
from relook.core.signals.signal import About, Signal
from relook.core.signals.split_forecast import best_threshold
from relook.core.signals.stack import dirichlet, negative_log_likelihood, stack

rng = np.random.default_rng(0)


def test_chance_outvoted_is_the_beta_binomial_tail_for_two_labels():
    alpha, counts = np.exp(rng.uniform(-2, 4, size=(200, 2))), rng.integers(0, 5, (200, 2))
    more = rng.integers(1, 12, 200)
    enough_to_tie = (more + counts[:, 0] - counts[:, 1]) // 2
    expected = stats.betabinom.sf(enough_to_tie, more, alpha[:, 1], alpha[:, 0])
    assert chance_outvoted(alpha, counts, np.zeros(200, int), more) == pytest.approx(expected)


def test_a_large_panel_is_approximated_closely():
    counts = np.array([[52, 48], [55, 45], [60, 40], [9, 4]])
    alpha, more = counts + 2.0, counts.sum(axis=1) + 1
    expected = stats.betabinom.sf((more + counts @ [1, -1]) // 2, more, *alpha.T[::-1])
    found = chance_outvoted(alpha, counts, np.zeros(4, int), more)
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("alpha", [[2.5, 1.2, 0.4], [1.1, 3, 3, 0.2]])
def test_both_chances_match_simulation_for_more_labels(alpha):
    shares, counts = rng.dirichlet(alpha, 200_000), np.array([1, 2, 0, 1][: len(alpha)])
    totals = counts + rng.multinomial(5, shares)
    outvoted = (totals.max(axis=1) > totals[:, 1]).mean()
    split = (rng.multinomial(3, shares).max(axis=1) < 3).mean()
    found = chance_outvoted(np.array([alpha]), counts[None], np.array([1]), np.array([5]))
    assert found[0] == pytest.approx(outvoted, abs=0.005)
    assert chance_of_split(np.array([alpha]), 3)[0] == pytest.approx(split, abs=0.005)


def test_ridge_is_scikit_learns_fold_by_fold(monkeypatch):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-5)
    features, targets = rng.normal(size=(120, 30)).astype("f4"), rng.random((120, 2))
    targets[::3, 1] = np.nan
    examples = Examples([f"post {n}" for n in range(120)], np.ones((120, 1)), np.arange(120) > 99)
    found = ridge.ridge(examples, aslinearoperator(features), targets, 3).outputs
    for column, target in enumerate(targets.T):

        def score(fitted, held, _, target=target):
            fitted = fitted[~np.isnan(target[fitted])]
            mean = target[fitted].mean()
            model = Ridge(3, fit_intercept=False).fit(features[fitted], target[fitted] - mean)
            return mean + model.predict(features[held])[:, None]

        assert found[:, column] == pytest.approx(cross_fit(examples, score, 1)[:, 0], abs=1e-3)


def test_the_likelihood_is_scipys_and_its_gradient_is_its_slope():
    *cases, counts = (
        rng.normal(size=(30, 3, 2)),
        rng.normal(size=(30, 2)),
        rng.integers(0, 4, (30, 3)),
    )
    counts[:, 0] += counts.sum(axis=1) == 0

    def by_scipy(parameters):
        mean, concentration = dirichlet(parameters, *cases)
        alpha = mean * concentration[:, None]
        return -stats.dirichlet_multinomial.logpmf(counts, alpha, counts.sum(axis=1)).sum()

    ours, (at, other) = negative_log_likelihood(*cases, counts), rng.normal(size=(2, 8)) / 2
    assert ours(at)[0] - ours(other)[0] == pytest.approx(by_scipy(at) - by_scipy(other))
    assert ours(at)[1] == pytest.approx(optimize.approx_fprime(at, by_scipy, 1e-6), abs=1e-3)


def simulated(size=3000):
    mean = rng.dirichlet([2, 2, 2], size)
    counts = rng.multinomial(5, [rng.dirichlet(6 * row) for row in mean])
    return mean, Examples([f"post {i}" for i in range(size)], counts, np.zeros(size, bool))


def test_the_stack_recovers_the_prior_and_ignores_noise():
    mean, examples = simulated()
    overconfident = mean**2 / (mean**2).sum(axis=1, keepdims=True)
    noise = rng.dirichlet([2, 2, 2], len(mean))
    priors = stack(
        examples, [Signal("a", About.LABEL, overconfident), Signal("b", About.LABEL, noise)]
    )
    assert np.abs(priors / priors.sum(axis=1, keepdims=True) - mean).mean() < 0.015
    assert priors.sum(axis=1).mean() == pytest.approx(6, rel=0.2)


def test_posts_that_a_signal_lacks_are_stacked_without_it():
    mean, examples = simulated(600)
    weak = Signal("weak", About.LABEL, (mean + rng.dirichlet([1, 1, 1], 600)) / 2)
    partial = Signal("trained", About.LABEL, np.where(np.arange(600)[:, None] < 500, mean, np.nan))
    both, alone = stack(examples, [weak, partial]), stack(examples, [weak])
    assert np.allclose(both[500:], alone[500:]) and not np.allclose(both[:500], alone[:500])


def test_the_threshold_has_the_best_macro_f1():
    scores = rng.random(200).round(1)
    truth = rng.random(200) < scores**2
    best = max(np.unique(scores), key=lambda cut: f1_score(truth, scores >= cut, average="macro"))
    assert best_threshold(scores, truth) == best
