"""Who is careless. Someone with a different view also strays from the rest, but not at random."""

import numpy as np
import pandas as pd

from relook.core.signals import guessing
from relook.core.signals.panel import Panel

ODDS = 12  # how many times likelier guessing must make a person's votes
LEAST_SHARE = 0.1  # beyond the median person's
CLEAR = 3.0  # standard errors
CLOSE = 0.2  # the correlation that makes a minority


def assess(panel: Panel) -> pd.DataFrame:
    """By person: guessing with its interval; noisy, careless, constant, contrary and minority."""
    constant = _is_constant(panel)
    found = guessing.estimate(panel, constant)
    bar = np.log(_odds_needed(int(np.isfinite(found.share).sum())))
    usual = np.nan_to_num(pd.Series(found.share).median())
    strays = found.share >= usual + LEAST_SHARE
    suspect = strays & (found.log_odds >= bar)
    contrary, minority, unsure = np.zeros((3, panel.size), dtype=bool)
    if strays.any():
        contrary = strays & _is_contrary(panel, found)
        minority, unsure = _minority(panel, found, strays)
    figures = {"guessing": found.share, "guessing_low": found.low, "guessing_high": found.high}
    people, explained = pd.DataFrame(figures), contrary | minority | unsure
    people[explained | (found.high - found.low == 1)] = np.nan
    careless = suspect & ~explained | constant
    people["noisy"] = people.guessing_low > usual
    return people.assign(careless=careless, constant=constant, contrary=contrary, minority=minority)


def _is_constant(panel: Panel) -> np.ndarray:
    """One answer even where the others clearly give another, which a lenient person heeds."""
    votes, columns = panel.by_person(), panel.answers.T
    habits = [(panel.by_person(yes) > votes / 2)[panel.people] for yes in columns]
    unusual, called_for = np.zeros((2, len(panel.people)), dtype=bool)
    for yes, habit in zip(columns, habits, strict=True):
        unusual |= yes != habit
    steady = (votes >= guessing.FEWEST) & (panel.by_person(unusual) <= 0.02 * votes)
    if not steady.any():
        return steady
    voters = panel.of_others(np.ones(len(panel.people)))
    for yes, habit in zip(columns, habits, strict=True):
        called_for |= abs(panel.of_others(yes) / voters - habit) > 0.79
    calls, heeded = panel.by_person(called_for), panel.by_person(called_for & unusual)
    return steady & (calls >= 10) & (heeded <= 0.05 * calls) & ~panel.has_one_colleague()


def _odds_needed(people: int) -> float:
    """More in a crowd, with its many chances of a false alarm, and more among three or four
    people, where someone with a different view has nobody to share it with.
    """
    return max(ODDS, 0.15 * people, 400 / max(people, 3) ** 2)


def _is_contrary(panel: Panel, found: guessing.Guessing) -> np.ndarray:
    own = found.share[panel.people] > 0.5
    link, votes = _correlation(panel, own, panel.answers[own], found.expected[own])
    return link * votes**0.5 < -CLEAR


def _minority(
    panel: Panel, found: guessing.Guessing, strays: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Those who stray from the rest together, and those who may be among them.

    Guesses go with nobody's. All who stray are taken as one, as few pairs in a crowd share posts.
    """
    theirs, weights = strays[panel.people], (1 - found.trust)[panel.people]
    own = theirs & (panel.of_others(theirs) > 0)
    people, answers, allies = panel.people[own], [], []
    for yes, expected in zip(panel.answers[own].T, found.expected[own].T, strict=True):
        votes = weights[own] * _centred(people, yes)
        others = np.bincount(panel.posts[own], votes)[panel.posts[own]] - votes
        answers.append(_beyond(people, yes, expected))
        allies.append(_beyond(people, others, expected))
    link, votes = _correlation(panel, own, np.transpose(answers), np.transpose(allies))
    together = (link > CLOSE) & (link * votes**0.5 > CLEAR)
    usual = link @ votes / max(votes.sum(), 1)
    has_minority = usual > CLOSE and usual * (votes.sum() / 2) ** 0.5 > CLEAR
    return together, strays & has_minority & ((usual - link) * votes**0.5 < CLEAR)


def _centred(people: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - np.bincount(people, values)[people] / np.bincount(people)[people]


def _beyond(people: np.ndarray, values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """What is left of them after each person's regression on `known`."""
    values, known = _centred(people, values), _centred(people, known)
    slopes = np.bincount(people, values * known) / (np.bincount(people, known**2) + 1e-9)
    return values - slopes[people] * known


def _correlation(
    panel: Panel, chosen: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each person, over the chosen votes and all columns, and the number of those votes."""
    people, sums = panel.people[chosen], np.zeros((3, panel.size))
    for columns in zip(first.T, second.T, strict=True):
        a, b = (_centred(people, one) for one in columns)
        sums += [np.bincount(people, one, panel.size) for one in (a * b, a * a, b * b)]
    return sums[0] / (np.sqrt(sums[1] * sums[2]) + 1e-6), panel.by_person(chosen)
