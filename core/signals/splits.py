"""Which posts train a model, which choose its epoch, and which test it.

Where the user's split is silent, a post's place comes from a hash of its text, so duplicates stay
together and no seed or import moves it.
"""

from typing import NamedTuple

import numpy as np

CARVED_SHARE = 0.15
VALIDATION_SHARE = 0.1


class Splits(NamedTuple):
    """Rows of the posts."""

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray


def experiment_splits(names: np.ndarray, groups: np.ndarray, voted: np.ndarray) -> Splits:
    """The test posts stay whole; their duplicates leave dev, and those of both leave train."""
    train, dev, test = (
        voted & np.isin(names, wanted) for wanted in (["train", ""], ["dev"], ["test"])
    )
    if not test.any():
        test = train & (_lot(groups) < CARVED_SHARE)
    if not dev.any():
        dev = train & (_lot(groups) > 1 - CARVED_SHARE)
    dev &= ~np.isin(groups, groups[test])
    train &= ~np.isin(groups, groups[test | dev])
    return Splits(*map(np.flatnonzero, (train, dev, test)))


def validation_mask(groups: np.ndarray, is_dev: np.ndarray) -> np.ndarray:
    """About a tenth of the posts: dev posts as far as there are any, else others."""
    rows = np.flatnonzero(is_dev) if is_dev.any() else np.arange(len(groups))
    chosen = rows[np.argsort(_lot(groups[rows]))][: int(len(groups) * VALIDATION_SHARE)]
    mask = np.isin(groups, groups[chosen])
    return mask & ~mask.all()


def _lot(groups: np.ndarray) -> np.ndarray:
    # The high bits, since folds come from the remainder.
    return groups / 2**56
