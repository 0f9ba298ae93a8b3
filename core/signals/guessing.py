"""How much of each annotator's work is guessing, apart from how strict they are.

The others' votes on a post give the chance Φ(z) of a yes, and one person says yes with the chance

    (1 - guessing) Φ(slope z + shift) + guessing habit

Strictness is the shift, which moves borderline posts and spares clear ones. Guesses spare none, on
either side. Careful people differ in slope, and by how much is learned from the colleagues.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp, ndtr, softmax

from relook.core.signals.intervals import Z
from relook.core.signals.panel import Panel

FEWEST = 30  # votes on posts that others voted on too
MOST = 400  # votes that count in full, since no model of people holds to any precision
SHARES = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1])
SHARE_PRIOR = np.append(0.8, 0.2 * softmax(np.log(np.gradient(SHARES)[1:]) - 2 * SHARES[1:]))
LEVELS = np.linspace(-3, 3, 25)  # of z
SHIFTS = np.linspace(-3.4, 3.4, 35)
SHIFT_PRIOR = softmax(-2.5 * np.log1p((SHIFTS / 1.2) ** 2))
SLOPES = np.geomspace(0.5, 2.5, 24)
SPREADS = np.array([0.05, 0.08, 0.12, 0.16, 0.2])  # of log slope within a panel, as in real ones
# Every way for a panel's slopes to lie, by centre and spread, and the log of how likely each is.
PANELS = softmax(-((np.log(SLOPES / SLOPES[:, None, None]) / SPREADS[:, None]) ** 2) / 2, axis=2)
PANELS = PANELS.reshape(-1, len(SLOPES))
PANEL_PRIOR = np.repeat(-((np.log(SLOPES) / 0.4) ** 2) / 2, len(SPREADS))
MOST_ORDINARY = 0.3  # of everyone's votes that are slips
# Another way to be strict or lenient: a share of one's votes goes to one side, whatever the post.
ONE_SIDED = np.geomspace(0.1, 0.5, 8)
ONE_SIDED_PRIOR = 0.11 * softmax(-8 * ONE_SIDED)
SLIP = 0.01  # the least chance of any answer
BLOCK = 64  # people
TINY = 1e-300


@dataclass(frozen=True)
class Guessing:
    """A value for each person. It is NaN where their votes cannot tell."""

    share: np.ndarray
    low: np.ndarray  # with `high`, the 95% likelihood interval
    high: np.ndarray
    log_odds: np.ndarray  # how much likelier their votes are with that share than with none
    trust: np.ndarray  # the expected share that is no guess, and never NaN
    expected: np.ndarray  # `Panel.expected`, as the estimate used it


def estimate(panel: Panel, left_out: np.ndarray) -> Guessing:
    judged = (panel.by_person() >= FEWEST) & ~panel.has_one_colleague() & ~left_out
    trust, figures = 1.0 - left_out, np.full((4, panel.size), np.nan)
    expected = np.zeros(panel.answers.shape, "f4")
    if judged.any() and (panel.answers != panel.answers[0]).any():
        # The first time finds what is ordinary here, and whom nobody should be measured against.
        fits = _by_share_and_slope(panel, panel.expected(trust), judged, 0)
        trust[judged] = _trust(_among_colleagues(fits))
        expected = panel.expected(trust)
        fits = _among_colleagues(_by_share_and_slope(panel, expected, judged, _ordinary(fits)))
        trust[judged], figures[:, judged] = _trust(fits), _likeliest(fits)
    share, low, high, log_odds = figures
    return Guessing(share, low, high, log_odds, trust, expected)


def _by_share_and_slope(
    panel: Panel, expected: np.ndarray, judged: np.ndarray, ordinary: float
) -> np.ndarray:
    """The log likelihood of each judged person's votes: people x shares x slopes."""
    fits = np.zeros((judged.sum(), len(SHARES), len(SLOPES)))
    weights = np.minimum(1, MOST / panel.by_person()[judged])[:, None]
    edges, cells = ndtr((LEVELS[1:] + LEVELS[:-1]) / 2), 2 * len(LEVELS)
    for yes, chances, even in zip(panel.answers.T, expected.T, panel.even, strict=True):
        cell = panel.people * cells + yes * len(LEVELS) + edges.searchsorted(chances)
        counts = np.bincount(cell, minlength=panel.size * cells).reshape(-1, cells)
        fits += log_likelihood(counts[judged] * weights, np.array([yes.mean(), even]), ordinary)
    return fits * _worth(panel.answers, expected)


def log_likelihood(counts: np.ndarray, habits: np.ndarray, ordinary: float = 0) -> np.ndarray:
    """People x shares x slopes, from each one's noes at each level and then their yeses.

    `ordinary` is the share of votes on which everyone slips, to the first of the `habits`.
    """

    def averaged(shares: Any, guesses: Any, shifts: np.ndarray, prior: np.ndarray) -> np.ndarray:
        habit, shift, share, slope, z = np.ix_(guesses, shifts, shares, SLOPES, LEVELS)
        careful = (1 - ordinary) * ndtr(slope * z + shift) + ordinary * habits[0]
        return _averaged(
            counts, ((1 - share) * careful + share * habit).clip(SLIP, 1 - SLIP), prior
        )

    fits = averaged(SHARES, habits, SHIFTS, SHIFT_PRIOR)
    one_sided = averaged(ONE_SIDED, [0, 1], np.linspace(-0.3, 0.3, 4), np.full(4, 1 / 4))
    one_sided = logsumexp(one_sided, axis=1, b=ONE_SIDED_PRIOR[:, None])
    fits[:, 0] = np.logaddexp(fits[:, 0], one_sided)
    return fits


def _averaged(counts: np.ndarray, yes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The log of the likelihood's mean over the first two axes of `yes`: habits and shifts."""
    logs = np.log(np.concatenate([1 - yes, yes], axis=-1), dtype="f4").reshape(-1, counts.shape[1])
    weights, found = np.tile(prior / len(yes), len(yes)).astype("f4"), []
    for some in np.split(counts.astype("f4"), range(BLOCK, len(counts), BLOCK)):
        fits = (some @ logs.T).reshape(len(some), len(weights), -1)
        best = fits.max(axis=1)
        # Below the floor, numbers turn subnormal, which is slow.
        found.append(best + np.log(weights @ np.exp(np.maximum(fits - best[:, None], -50))))
    return np.concatenate(found, dtype=float).reshape(len(counts), -1, len(SLOPES))


def _worth(answers: np.ndarray, expected: np.ndarray) -> float:
    """What a column counts for. One odd answer shows in several, and must count only once."""
    step = max(len(answers) // 50_000, 1)
    surprises = answers[::step] - expected[::step]
    products = surprises.T @ surprises
    return float(np.trace(products) / abs(products).sum())


def _among_colleagues(fits: np.ndarray) -> np.ndarray:
    """People x shares, where each one's slope is like those of all the others."""
    likelihood = _unlogged(fits)
    own = np.log(SHARE_PRIOR @ likelihood @ PANELS.T + TINY)
    slopes = softmax(PANEL_PRIOR + own.sum(axis=0) - own, axis=1) @ PANELS
    return np.log(np.matvec(likelihood, slopes) + TINY)


def _ordinary(fits: np.ndarray) -> float:
    """The share of votes on which most people slip, which is then held against nobody."""
    likelihood, support = _unlogged(fits), []
    for place in range(np.count_nonzero(SHARES <= MOST_ORDINARY)):
        prior = np.append(np.full(place, 0.01), [SHARE_PRIOR[0], *SHARE_PRIOR[place + 1 :]])
        own = np.log(prior / prior.sum() @ likelihood @ PANELS.T + TINY)
        support.append(logsumexp(PANEL_PRIOR + own.sum(axis=0)) + Z**2 / 2 * (place == 0))
    return SHARES[np.argmax(support)]


def _unlogged(fits: np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(fits - fits.max(axis=(1, 2), keepdims=True), -600))


def _trust(fits: np.ndarray) -> np.ndarray:
    return 1 - softmax(fits + np.log(SHARE_PRIOR), axis=1) @ SHARES


def _likeliest(fits: np.ndarray) -> tuple[np.ndarray, ...]:
    from scipy.interpolate import Akima1DInterpolator  # slow to load, and most commands need none

    shares = np.arange(101) / 100
    fits = Akima1DInterpolator(SHARES, fits, axis=1, method="makima")(shares)
    best = fits.max(axis=1)
    within = np.where(fits >= best[:, None] - Z**2 / 2, shares, np.nan)
    ends = np.nanmin(within, axis=1), np.nanmax(within, axis=1)
    return shares[fits.argmax(axis=1)], *ends, best - fits[:, 0]
