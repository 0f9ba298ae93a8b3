"""Whether a panel would split on each post."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import confusion_matrix_at_thresholds

from relook.core.signals.calibration import has_skill
from relook.core.signals.folds import Examples
from relook.core.signals.metrics import macro_f1
from relook.core.signals.posterior import DEFAULT_CONCENTRATION, chance_of_split
from relook.core.signals.signal import NEIGHBOURHOOD, About, Signal
from relook.core.signals.stack import stack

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
    panel, values = examples.panel_size, examples.values
    chances = np.where(
        np.isfinite(priors).any(axis=1), chance_of_split(priors, panel, values), np.nan
    )
    if not examples.can_learn_disagreement:
        unclear = float(chance_of_split(UNCLEAR, panel)[0]) if values is None else 0.5
        # Single votes cannot teach the stack to weigh borrowed neighbours, so those decide.
        for vote in (signal for signal in signals if signal.name == NEIGHBOURHOOD):
            return SplitForecast(vote.outputs[:, 0], vote.outputs[:, 1] >= 0.5, 1, borrowed=True)
        return SplitForecast(chances, skilled & (chances >= unclear), unclear)

    # The same stack again, with "agreed" and "split" as the labels, calibrates the forecast.
    judged = replace(
        examples, counts=examples.agreement, cast=None, values=None, families=examples.groups
    )
    views = [chances, *(s.outputs[:, 0] for s in signals if s.about == About.DISAGREEMENT)]
    opinions = [np.clip(np.column_stack([1 - view, view]), 0.02, 0.98) for view in views]
    stacked = stack(judged, [Signal("", About.LABEL, opinion) for opinion in opinions])
    chances = stacked[:, 1] / stacked.sum(axis=1)
    known = judged.fitted & np.isfinite(chances)
    if not has_skill(judged, stacked):
        return SplitForecast(chances, np.zeros_like(known), np.inf)
    threshold = best_threshold(chances[known], examples.disagreed[known])
    return SplitForecast(chances, chances >= threshold, threshold, checked=True)


def best_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """The cut with the highest macro-F1, where a score at or above it means yes."""
    *cells, cuts = confusion_matrix_at_thresholds(truth, scores)
    return float(cuts[macro_f1(np.column_stack(cells).reshape(-1, 2, 2)).argmax()])
