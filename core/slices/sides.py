"""Labels as a search for shortcuts or swaps sees them. Ratings count by their half of the scale."""

import numpy as np

from relook.core.dataset.ratings import places
from relook.core.review.current_labels import CurrentLabels

HALVES = ["low ratings", "high ratings"]


def of_labels(current: CurrentLabels) -> tuple[list[str], np.ndarray]:
    """The sides' names, and each label's side."""
    labels, values = current.labels, current.values
    if values is None or len(labels) < 3:
        return list(labels), np.arange(len(labels))
    return HALVES, (places(values) > 0.5).astype(int)


def of_posts(current: CurrentLabels) -> np.ndarray:
    """Each post's side, or -1 if it has no label."""
    codes = current.posts.shown_label.cat.codes.to_numpy()
    return np.append(of_labels(current)[1], [-1, -1])[codes]
