"""Joining a second opinion to the priors, as far as the votes show that it deserves.

It is stacked on the priors so far. But posts are often sent for an opinion because their votes
contradict those priors, and a stack fitted on them would learn to turn the priors upside down.
What the opinion says of a post, given its priors and its votes, has no such bias. So that is fitted
first, and then fills in the opinion for a fair sample of all posts (Rubin's imputation).
"""

from dataclasses import dataclass, replace

import numpy as np

from relook.core.progress import Progress
from relook.core.signals import ordinal
from relook.core.signals.folds import Examples, cross_fit
from relook.core.signals.stack import (
    MOST_FITTED,
    dirichlet,
    fit_to,
    log_chances,
    most_likely,
)

LEAST_POSTS = 30
SMALLEST_CHANCE = 0.01  # so that a bare verdict, or an overconfident model, stays finite
TRUSTED_FROM, UNFAIR_FROM = 2.5, 3  # standard errors
COPY_FROM = 0.98  # a correlation
FILLED_IN = 6_000  # posts
TOO_FEW = f"it covers fewer than {LEAST_POSTS} posts with votes, which is too few to tell its worth"
NO_NEWS = "it tells nothing about the votes that Relook does not know without it"


@dataclass(frozen=True)
class Weighed:
    priors: np.ndarray
    weight: float = 0  # its share in the new priors' variation, from 0 to 1
    unused_as: str = ""
    is_fair: bool = False  # whether its posts are like any others


def weigh(examples: Examples, priors: np.ndarray, chances: np.ndarray) -> Weighed:
    """Out of fold. Posts for which `chances` is NaN keep their priors."""
    known = np.isfinite(priors).all(axis=1)
    covered = known & np.isfinite(chances).all(axis=1)
    if (covered & examples.fitted).sum() < LEAST_POSTS:
        # Only test posts can show what an opinion on test posts is worth.
        examples = replace(examples, withheld=np.zeros_like(known), families=examples.groups)
    if len(own := np.flatnonzero(covered & examples.fitted)) < LEAST_POSTS:
        return Weighed(priors, unused_as=TOO_FEW)

    posts = _Posts(priors, chances, examples.votes, covered, examples.values)
    if posts.regression(own)[2] < TRUSTED_FROM or posts.is_copy(own):
        return Weighed(priors, unused_as=NO_NEWS)
    is_fair, weights = posts.is_fair(own, np.flatnonzero(known & examples.fitted)), []

    def score(fitted: np.ndarray, held: np.ndarray, _: Progress) -> np.ndarray:
        rows = fitted[covered[fitted]]
        rows, opinion = rows[:: len(rows) // MOST_FITTED + 1], None
        if not is_fair:
            rows, opinion = posts.filled_in(rows, fitted[known[fitted]])
        signals, levels = posts.signals(rows, opinion)
        parameters = fit_to(_fit, signals, levels, examples.votes[rows], posts.cuts)
        pulls = parameters[-3:-1] * signals.std(axis=0).mean(axis=0)
        weights.append(pulls[1] / max(pulls.sum(), 1e-9))
        mean, concentration = dirichlet(parameters, *posts.signals(held), posts.cuts)
        return mean * concentration[:, None]

    joined = cross_fit(examples, score, priors.shape[1])
    joined = np.where(np.isfinite(joined), joined, priors)
    return Weighed(joined, float(np.mean(weights)), is_fair=is_fair)


class _Posts:
    def __init__(
        self,
        priors: np.ndarray,
        chances: np.ndarray,
        votes: np.ndarray,
        covered: np.ndarray,
        values: np.ndarray | None,
    ) -> None:
        self.levels = np.log(priors.sum(axis=1, keepdims=True))
        means, self.votes = priors / np.exp(self.levels), votes
        self.own = _centred(np.log(means))
        self.opinion = _centred(log_chances(chances, values, SMALLEST_CHANCE))
        self.opinion -= self.opinion[covered].mean(axis=0)
        self.surprise = (priors + votes) / (priors + votes).sum(axis=1, keepdims=True) - means
        self.cuts = None
        if values is not None:
            # The priors' log odds at a cut are the post's part plus the cut's.
            odds = ordinal.odds_above(priors)
            own = odds[:, len(values) // 2 - 1]
            usual = (odds - own[:, None])[covered].mean(axis=0) + own[covered].mean()
            self.own = ordinal.two_sided(own - own[covered].mean())
            self.surprise = ordinal.two_sided(ordinal.mean_place(self.surprise, values))
            self.cuts = ordinal.Cuts(values, usual[:, None])

    def signals(
        self, rows: np.ndarray, opinion: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        opinion = self.opinion[rows] if opinion is None else opinion
        return np.stack([self.own[rows], opinion], axis=2), self.levels[rows]

    def regression(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Of the opinion on the priors and on the votes' surprise.

        Gives the two slopes, what they leave over, and the second slope in standard errors.
        """
        causes = np.stack([self.own[rows], self.surprise[rows]], axis=2)
        causes, effects = causes - causes.mean(axis=0), self.opinion[rows]
        inverse = np.linalg.pinv(np.einsum("plc,pld->cd", causes, causes))
        slopes = inverse @ np.einsum("plc,pl->c", causes, effects)
        left = effects - effects.mean(axis=0) - causes @ slopes
        # A post's labels do not vary apart from each other, so each post counts once.
        spread = np.linalg.norm(np.einsum("plc,pl->pc", causes, left) @ inverse[1])
        rest = effects - np.stack([self.own[rows], self.surprise[rows]], axis=2) @ slopes
        return slopes, rest, float(slopes[1] / (spread + 1e-6))

    def is_copy(self, rows: np.ndarray) -> bool:
        """Of what the priors hold already. What little it has besides is the folds' noise."""
        both = (one[rows] - one[rows].mean(axis=0) for one in (self.own, self.opinion))
        return bool(np.corrcoef([one.ravel() for one in both])[0, 1] > COPY_FROM)

    def is_fair(self, own: np.ndarray, every: np.ndarray) -> bool:
        """Whether its posts' votes surprise the priors as much as others do, and as they do."""
        traits = np.column_stack([self.surprise, abs(self.surprise).sum(axis=1)])
        error = traits[every].std(axis=0) * np.sqrt(1 / len(own) - 1 / len(every)) + 1e-9
        gaps = traits[own].mean(axis=0) - traits[every].mean(axis=0)
        return bool((abs(gaps) < UNFAIR_FROM * error).all())

    def filled_in(self, own: np.ndarray, every: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A fair sample of posts, each with an opinion that it might have been given."""
        (by_prior, by_surprise), rest, _ = self.regression(own)
        rng = np.random.default_rng(0)
        rows = rng.choice(every, FILLED_IN)
        likely = by_prior * self.own[rows] + by_surprise * self.surprise[rows]
        return rows, likely + rng.choice(rest, FILLED_IN)


def _centred(logs: np.ndarray) -> np.ndarray:
    return logs - logs.mean(axis=1, keepdims=True)


def _fit(signals: np.ndarray, levels: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The stack's parameters. With few posts they leave the priors nearly as they are."""
    _, labels, weights = signals.shape
    start = np.array([0] * (labels + 1) + [1] * (weights - 1) + [0, 1], dtype=float)
    bounds = [(None, None)] * (labels + 1) + [(0, None)] * weights + [(1, 1)]
    return most_likely(start, bounds, signals, levels, votes)
