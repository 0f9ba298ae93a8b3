"""Likely disagreement: would a panel split?"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from relook.core.dataset.votes import tally
from relook.core.flags.queue import PostScore, Queue, worst_first
from relook.core.signals import calibration
from relook.core.signals.posterior import DEFAULT_CONCENTRATION, chance_of_split
from relook.core.signals.signal import About

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment


def score(assessment: Assessment) -> pd.DataFrame:
    """Votes count once a post has two or more."""
    snapshot, duplicates, forecast = assessment.snapshot, assessment.duplicates, assessment.splits
    counts, panel, names = duplicates.counts, assessment.examples.panel_size, snapshot.labels
    votes, split = counts.sum(axis=1), (counts > 0).sum(axis=1) > 1
    # Where there is no model, a split vote still speaks for itself.
    priors = np.nan_to_num(assessment.priors, nan=DEFAULT_CONCENTRATION / max(len(names), 1))
    scores = np.where(votes > 1, chance_of_split(priors + counts, panel), forecast.chances)
    # A full panel that agreed has answered the question.
    unsettled = (votes < panel) & (scores >= forecast.threshold) & np.isfinite(forecast.chances)
    flagged = np.where(votes > 1, split | unsettled, forecast.likely)
    learned = assessment.examples.can_learn_disagreement

    def reason(row: int) -> str:
        if duplicates.copies[row]:
            return duplicates.describe(row)
        if split[row]:
            return f"Observed: its votes split, {tally(counts[row], names)}."
        chance = f"a {scores[row]:.0%} chance that {panel} new annotators would not all agree"
        if votes[row] > 1:
            agreed = f"Its votes agree, {tally(counts[row], names)}."
            return f"{agreed} There is still {chance}." if forecast.checked else agreed
        if forecast.checked:
            return f"Forecast: from the text alone, there is {chance}."
        if forecast.borrowed:
            return f"Annotators split on {scores[row]:.0%} of the nearest posts in other datasets."
        if learned:
            return (
                "No forecast: in this dataset the text does not tell which posts split the votes."
            )
        second, first = np.argsort(priors[row])[-2:]
        return (
            f"The model gives “{names[first]}” {priors[row, first] / priors[row].sum():.0%} and "
            f"“{names[second]}” {priors[row, second] / priors[row].sum():.0%}. Too few posts have "
            "several votes to check whether annotators split where it is unsure."
        )

    rows = np.flatnonzero(np.isfinite(forecast.chances) | split)
    columns = {"score": scores[rows], "flagged": flagged[rows]}
    reasons = [reason(row) for row in rows.tolist()]
    items = pd.DataFrame(columns | {"reason": reasons}, snapshot.posts.index[rows])
    return _without_errors_first(worst_first(items), assessment.items("errors"))


def _without_errors_first(items: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """Posts that are flagged as wrong labels come after the other flags, as a repeat."""
    repeated = items.index.isin(errors.index[errors.flagged])
    reasons = items.reason.astype("str")
    reasons = reasons.mask(repeated, reasons + " Its label is flagged as wrong too.")
    return items.assign(reason=reasons).iloc[np.lexsort([repeated, ~items.flagged])]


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
        help="The chance that a new panel of annotators would not all agree.",
    ),
    words_about=About.DISAGREEMENT,
    urgent=False,
)
