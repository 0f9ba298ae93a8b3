"""The label that a model's chances come to: the likeliest, or on a scale their median."""

import numpy as np

from relook.core.dataset.votes import leading


def verdicts(chances: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """The first label where there are no chances."""
    chances = np.nan_to_num(chances)
    return chances.argmax(axis=1) if values is None else leading(chances, values).clip(min=0)


def all_verdicts(chances: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Posts x labels, with each of those between which a model is torn."""
    if values is None:
        return chances == chances.max(axis=1, keepdims=True, initial=0)
    return leading(chances, values)[:, None] == np.arange(len(values))
