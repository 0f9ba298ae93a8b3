"""What a larger panel would make of each label, and what it would give in its place."""

from dataclasses import dataclass

import numpy as np

from relook.core.dataset import ratings
from relook.core.dataset.votes import leading
from relook.core.signals.posterior import chance_outvoted, chances_far, larger_panel


@dataclass(frozen=True)
class Outlook:
    """Each has a row for each post. The last three are masks over the labels."""

    chances: np.ndarray  # that the label is wrong
    suggested: np.ndarray  # the label that would take its place
    directions: np.ndarray  # a number that posts share if their errors are counted together
    turns: np.ndarray  # likewise, if they share a turn in the queue
    in_doubt: np.ndarray  # false for a rating that the panel is expected to give too
    own: np.ndarray  # the label, and on a long scale those that it shares a stretch with
    rivals: np.ndarray  # the suggested label, or all ratings that are far off on its side
    supporting: np.ndarray  # the label, or all ratings but those

    def sides(self, rows: np.ndarray) -> np.ndarray:
        """2 x labels, for the rows of one direction: those that it runs from, and to."""
        own = self.own[rows[0]]
        return np.stack([own, self.rivals[rows].any(axis=0) & ~own])


def outlook(
    belief: np.ndarray, counts: np.ndarray, labels: np.ndarray, values: np.ndarray | None
) -> Outlook:
    more = larger_panel(counts) - counts.sum(axis=1)
    if values is not None and len(labels):
        return _of_ratings(belief, counts, labels, more, values)
    one_hot = np.eye(belief.shape[1], dtype=bool)
    own, chances = one_hot[labels], chance_outvoted(belief, counts, labels, more)
    rival = np.where(own, -np.inf, belief).argmax(axis=1) if len(labels) else labels
    directions, in_doubt = labels * len(one_hot) + rival, np.ones(len(labels), dtype=bool)
    return Outlook(chances, rival, directions, directions, in_doubt, own, one_hot[rival], own)


def _of_ratings(
    belief: np.ndarray, counts: np.ndarray, labels: np.ndarray, more: np.ndarray, values: np.ndarray
) -> Outlook:
    """The suggestion is the panel's likely median, or else the nearest rating that is far off."""
    lower, higher = chances_far(belief, counts, labels, more, values)
    median = leading(counts + more[:, None] * belief / belief.sum(axis=1, keepdims=True), values)
    rises = np.where(lower == higher, labels < len(values) / 2, higher > lower).astype(int)
    far = ratings.far_sides(values)
    # Nothing is far from the middle of three ratings.
    beyond = np.stack([np.tri(len(values), k=-1), np.tri(len(values), k=-1).T]).astype(bool)
    rivals = np.where(far.any(axis=2, keepdims=True), far, beyond)[rises, labels]
    suggested = np.where(rivals, abs(values - values[median, None]), np.inf).argmin(axis=1)
    stretches = ratings.coarse(values)[0].argmax(axis=1)
    return Outlook(
        chances=np.minimum(lower + higher, 1),
        suggested=suggested,
        directions=2 * stretches[labels] + rises,
        turns=rises,
        in_doubt=(median != labels) & (lower + higher > 0),
        own=stretches[labels, None] == stretches,
        rivals=rivals,
        supporting=~rivals,
    )
