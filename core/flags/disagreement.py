"""Likely disagreement: would a panel split?"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset import ratings
from relook.core.dataset.label_words import in_words
from relook.core.dataset.votes import tally
from relook.core.flags.queue import PostScore, Queue, worst_first
from relook.core.signals import calibration
from relook.core.signals.posterior import DEFAULT_CONCENTRATION, chance_of_split
from relook.core.signals.signal import About

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment

WOULD_SPREAD = "a new panel's ratings would lie far apart"


def score(assessment: Assessment) -> pd.DataFrame:
    """Votes count once a post has two or more."""
    snapshot, duplicates, forecast = assessment.snapshot, assessment.duplicates, assessment.splits
    counts, panel, values = duplicates.counts, assessment.examples.panel_size, snapshot.values
    votes, split = counts.sum(axis=1), ratings.disagreed(counts, values)
    names, camps = in_words(snapshot.labels, snapshot.question), np.zeros_like(votes)
    if values is not None and split.any():
        camps[split] = ratings.camps(counts[split], values)
    # Where there is no model, a split vote still speaks for itself.
    priors = np.nan_to_num(assessment.priors, nan=DEFAULT_CONCENTRATION / max(len(names), 1))
    scores = np.where(votes > 1, chance_of_split(priors + counts, panel, values), forecast.chances)
    # A full panel that agreed has answered the question.
    unsettled = (votes < panel) & (scores >= forecast.threshold) & np.isfinite(forecast.chances)
    flagged = np.where(votes > 1, split | unsettled, forecast.likely)
    learned = assessment.examples.can_learn_disagreement

    def reason(row: int) -> str:
        if duplicates.copies[row]:
            return duplicates.describe(row)
        would = f"{panel} new annotators would not all agree" if values is None else WOULD_SPREAD
        chance = f"a {scores[row]:.0%} chance that {would}"
        if votes[row] > 1:
            if values is None:
                verb = "split" if split[row] else "agree"
                cast = f"votes {verb}, {tally(counts[row], names, quoted=False)}"
            else:
                cast = _ratings_in_words(counts[row], split[row], camps[row], names)
            if split[row]:
                return f"Observed: its {cast}."
            agreed = f"Its {cast}."
            return f"{agreed} There is still {chance}." if forecast.checked else agreed
        if forecast.checked:
            return f"Forecast: from the text alone, there is {chance}."
        if forecast.borrowed:
            return f"Annotators split on {scores[row]:.0%} of the nearest posts in other datasets."
        if learned:
            return (
                "No forecast: in this dataset the text does not tell which posts split the votes."
            )
        return (
            f"The model {_expectation(priors[row] / priors[row].sum(), names, values)}. Too few "
            "posts have several votes to check whether annotators split where it is unsure."
        )

    rows = np.flatnonzero(np.isfinite(forecast.chances) | split)
    columns = {"score": scores[rows], "flagged": flagged[rows], "in_camps": camps[rows] > 0}
    reasons = [reason(row) for row in rows.tolist()]
    items = pd.DataFrame(columns | {"reason": reasons}, snapshot.posts.index[rows])
    return _in_order(worst_first(items), assessment.items("errors"))


def _ratings_in_words(counts: np.ndarray, is_split: bool, upper: int, names: list[str]) -> str:
    """`upper` is the first label of the upper camp, if there are two."""

    def at(first: int, end: int) -> str:
        given = first + counts[first:end].nonzero()[0]
        low, high = names[given[0]], names[given[-1]]
        return f"at {low}" if low == high else f"from {low} to {high}"

    votes, whole = counts.sum(), at(0, len(names))
    if upper:
        below = counts[:upper].sum()
        both = f"{below} {at(0, upper)} and {votes - below} {at(upper, len(names))}"
        return f"ratings form two camps, {both}"
    if not is_split:
        return f"{votes} ratings lie mostly close together, {whole}"
    if votes < 4:  # too few for two camps
        return f"{votes} ratings lie far apart, {whole}"
    return f"{votes} ratings are scattered {whole}, and form no two camps"


def _expectation(shares: np.ndarray, names: list[str], values: np.ndarray | None) -> str:
    if values is None:
        second, first = np.argsort(shares)[-2:]
        return f"gives {names[first]} {shares[first]:.0%} and {names[second]} {shares[second]:.0%}"
    low, high = (names[label] for label in shares.cumsum().searchsorted([0.1, 0.9]))
    return f"expects most ratings {f'at {low}' if low == high else f'between {low} and {high}'}"


def _in_order(items: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """Two camps come first. Other posts that are flagged as wrong labels follow the other flags."""
    repeated = items.index.isin(errors.index[errors.flagged])
    reasons = items.reason.astype("str")
    reasons = reasons.mask(repeated, reasons + " Its label is flagged as wrong too.")
    order = np.lexsort([repeated, ~items.in_camps, ~items.flagged])
    return items.assign(reason=reasons).drop(columns="in_camps").iloc[order]


def check(assessment: Assessment) -> dict[str, Any]:
    examples, chances = assessment.examples, assessment.splits.chances
    if not assessment.splits.checked:
        learned = examples.can_learn_disagreement
        return {"lacking": calibration.NO_SKILL if learned else calibration.SINGLE_VOTES}
    rows = examples.repeated & np.isfinite(chances)
    bins = calibration.reliability(chances[rows], examples.disagreed[rows], np.ones(rows.sum()))
    return {"lacking": "", "reliability": bins}


QUEUE = Queue(
    name="disagreement",
    title="Likely disagreement",
    question="Would a panel of annotators split?",
    when_empty="Forecasting disagreement needs several posts, with two or more labels among them.",
    score=score,
    calibration=check,
    score_means="chance that a new panel would split",
    post_score=PostScore(
        column="disagreement_score",
        flag_column="likely_disagreement",
        title="Disagreement",
        help="The chance that a new panel would not all agree, or would rate it far apart.",
    ),
    words_about=About.DISAGREEMENT,
    urgent=False,
)
