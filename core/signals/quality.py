"""How well out-of-fold predictions match the dataset's own votes."""

import numpy as np

from relook.core.dataset.votes import leading
from relook.core.signals.folds import Examples
from relook.core.signals.metrics import confusion, macro_f1
from relook.core.signals.signal import About, Signal
from relook.core.signals.verdicts import verdicts

POWERS = (0, 0.25, 0.5, 0.75, 1)


def balanced(examples: Examples, shares: np.ndarray) -> np.ndarray:
    """The stack's shares, reweighted for rare labels as far as that raises macro-F1 out of fold.

    The likeliest label is seldom a rare one, which is the very one that a detector is for.
    A scale's shares stay as they are, since its label is their median.
    """
    if examples.values is not None:
        return shares
    truth = leading(examples.counts)
    rows = np.flatnonzero(examples.fitted & (truth >= 0) & np.isfinite(shares).all(axis=1))
    if not len(rows):
        return shares
    rates = shares[rows].mean(axis=0)

    def score(power: float) -> float:
        guess = (shares[rows] / rates**power).argmax(axis=1)
        return float(macro_f1(confusion(truth[rows], guess, len(rates))))

    return shares / rates ** max(POWERS, key=score)


def quality(examples: Examples, signals: list[Signal]) -> dict[str, dict[str, float]]:
    """Each signal's macro-F1 on the posts that models are fitted on, and on the test split.

    A label signal is compared with the majority label, and the last column of a disagreement
    signal with whether the votes split.
    """
    counts = examples.counts
    labels = leading(counts, examples.values)
    figures: dict[str, dict[str, float]] = {}
    for signal in signals:
        guess: np.ndarray
        if signal.about == About.LABEL:
            judged, truth, guess = labels >= 0, labels, verdicts(signal.outputs, examples.values)
        else:
            judged, truth = examples.repeated, examples.disagreed.astype(int)
            guess = signal.outputs[:, -1] >= 0.5
        test = examples.withheld & counts.any(axis=1)
        for name, among in {"out of fold": examples.fitted, "test": test}.items():
            if len(rows := np.flatnonzero(among & judged & signal.known)):
                score = macro_f1(confusion(truth[rows], guess[rows], max(2, counts.shape[1])))
                figures.setdefault(signal.name, {})[name] = float(score)
    return figures
