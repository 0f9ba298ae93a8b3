"""How well out-of-fold predictions match the dataset's own votes."""

import numpy as np
from sklearn.metrics import f1_score

from relook.core.flags.folds import Examples
from relook.core.flags.signal import About, Signal
from relook.core.standing import leading


def quality(examples: Examples, signals: list[Signal]) -> dict[str, dict[str, float]]:
    """Each signal's macro-F1 on the posts that models are fitted on, and on the test split.

    A label signal is compared with the majority label, and the last column of a disagreement
    signal with whether the votes split.
    """
    counts = examples.counts
    labels = leading(counts)
    figures: dict[str, dict[str, float]] = {}
    for signal in signals:
        if signal.about == About.LABEL:
            judged, truth, guess = labels >= 0, labels, signal.outputs.argmax(axis=1)
        else:
            judged, truth, guess = examples.repeated, examples.split, signal.outputs[:, -1] >= 0.5
        test = examples.withheld & counts.any(axis=1)
        for name, among in {"out of fold": examples.fitted, "test": test}.items():
            if len(rows := np.flatnonzero(among & judged & signal.known)):
                score = f1_score(truth[rows], guess[rows], average="macro")
                figures.setdefault(signal.name, {})[name] = float(score)
    return figures
