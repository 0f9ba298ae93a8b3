"""Scores from confusion matrices, with bootstrap intervals over the posts."""

import numpy as np

RESAMPLES = 2000


def confusion(truth: np.ndarray, guess: np.ndarray, classes: int) -> np.ndarray:
    """Rows are true labels, and columns guesses."""
    cells = truth.astype(np.int64) * classes + guess
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(matrices: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, for matrices in the last two axes. 0 where undefined."""
    hits = np.diagonal(matrices, axis1=-2, axis2=-1)
    guessed, true = matrices.sum(axis=-2), matrices.sum(axis=-1)
    return {
        "precision": hits / np.maximum(guessed, 1),
        "recall": hits / np.maximum(true, 1),
        "f1": 2 * hits / np.maximum(guessed + true, 1),
    }


def macro_f1(matrices: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes that occur, as a true label or as a guess."""
    occurring = (matrices.sum(axis=-2) + matrices.sum(axis=-1) > 0).sum(axis=-1)
    return per_class(matrices)["f1"].sum(axis=-1) / np.maximum(occurring, 1)


def resampled(truth: np.ndarray, guesses: np.ndarray, classes: int) -> np.ndarray:
    """Confusion matrices as resamples x models x classes x classes, given a row of guesses a model.

    All models see the same resamples, so their means and differences are paired. Posts with the
    same truth and guesses are interchangeable, so one multinomial draw stands for a resample.
    """
    kinds, counts = np.unique(np.vstack([truth, guesses]).astype(int), axis=1, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(truth), counts / len(truth), RESAMPLES)
    matrices = np.zeros((len(guesses), classes, classes, RESAMPLES))
    for model, guess in enumerate(kinds[1:]):
        np.add.at(matrices[model], (kinds[0], guess), draws.T)
    return np.moveaxis(matrices, -1, 0)


def interval(resamples: np.ndarray) -> np.ndarray:
    """The low and the high end of the middle 95%, along the first axis."""
    return np.percentile(resamples, [2.5, 97.5], axis=0)
