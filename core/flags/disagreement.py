"""Likely disagreement: would a panel split?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix_at_thresholds

from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import tally
from relook.core.flags.duplicates import Duplicates
from relook.core.signals.calibration import has_skill
from relook.core.signals.folds import Examples
from relook.core.signals.metrics import macro_f1
from relook.core.signals.posterior import chance_of_split
from relook.core.signals.signal import NEIGHBOURHOOD, About, Signal
from relook.core.signals.stack import DEFAULT_CONCENTRATION, stack

# With no repeated votes to learn from, flag what the model finds less clear than this.
UNCLEAR = np.array([[0.6, 0.4]]) * DEFAULT_CONCENTRATION


@dataclass(frozen=True)
class SplitForecast:
    """From each post's text alone."""

    chances: np.ndarray
    likely: np.ndarray
    threshold: float
    checked: bool = False  # whether it beat the base rate on this dataset's split votes
    borrowed: bool = False  # whether it is the vote of neighbours in other datasets


def forecast_splits(
    examples: Examples, priors: np.ndarray, signals: list[Signal], skilled: bool
) -> SplitForecast:
    """`skilled` says whether the priors predict labels better than the base rates do."""
    panel = panel_size(examples)
    chances = np.where(np.isfinite(priors).any(axis=1), chance_of_split(priors, panel), np.nan)
    if not examples.can_learn_disagreement:
        unclear = float(chance_of_split(UNCLEAR, panel)[0])
        # Single votes cannot teach the stack to weigh borrowed neighbours, so those decide.
        for vote in (signal for signal in signals if signal.name == NEIGHBOURHOOD):
            return SplitForecast(vote.outputs[:, 0], vote.outputs[:, 1] >= 0.5, 1, borrowed=True)
        return SplitForecast(chances, skilled & (chances >= unclear), unclear)

    # The same stack again, with "agreed" and "split" as the labels, calibrates the forecast.
    judged = replace(examples, counts=examples.agreement, cast=None, families=examples.groups)
    views = [chances, *(s.outputs[:, 0] for s in signals if s.about == About.DISAGREEMENT)]
    opinions = [np.clip(np.column_stack([1 - view, view]), 0.02, 0.98) for view in views]
    stacked = stack(judged, [Signal("", About.LABEL, opinion) for opinion in opinions])
    chances = stacked[:, 1] / stacked.sum(axis=1)
    known = judged.fitted & np.isfinite(chances)
    if not has_skill(judged, stacked):
        return SplitForecast(chances, np.zeros_like(known), np.inf)
    threshold = best_threshold(chances[known], examples.disagreed[known])
    return SplitForecast(chances, chances >= threshold, threshold, checked=True)


def flag_disagreement(
    snapshot: Snapshot,
    examples: Examples,
    duplicates: Duplicates,
    priors: np.ndarray,
    forecast: SplitForecast,
) -> pd.DataFrame:
    """score, flagged and reason, by post_id. Votes count once a post has two or more."""
    counts, panel, names = duplicates.counts, panel_size(examples), snapshot.labels
    votes, split = counts.sum(axis=1), (counts > 0).sum(axis=1) > 1
    # Where there is no model, a split vote still speaks for itself.
    priors = np.nan_to_num(priors, nan=DEFAULT_CONCENTRATION / max(len(names), 1))
    scores = np.where(votes > 1, chance_of_split(priors + counts, panel), forecast.chances)
    # A full panel that agreed has answered the question.
    unsettled = (votes < panel) & (scores >= forecast.threshold) & np.isfinite(forecast.chances)
    flagged = np.where(votes > 1, split | unsettled, forecast.likely)
    learned = examples.can_learn_disagreement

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
    return pd.DataFrame(columns | {"reason": reasons}, snapshot.posts.index[rows])


def without_errors_first(items: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    """Posts that are flagged as wrong labels come after the other flags, as a repeat."""
    repeated = items.index.isin(errors.index[errors.flagged])
    reasons = items.reason.astype("str")
    reasons = reasons.mask(repeated, reasons + " Its label is flagged as wrong too.")
    return items.assign(reason=reasons).iloc[np.lexsort([repeated, ~items.flagged])]


def panel_size(examples: Examples) -> int:
    """The dataset's usual number of votes on a post, and at least three."""
    sizes = examples.votes[examples.fitted & examples.repeated].sum(axis=1)
    return max(3, int(np.median(sizes))) if len(sizes) else 3


def best_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """The cut with the highest macro-F1, where a score at or above it means yes."""
    *cells, cuts = confusion_matrix_at_thresholds(truth, scores)
    return float(cuts[macro_f1(np.column_stack(cells).reshape(-1, 2, 2)).argmax()])
