"""A classifier judges a long post by its most telling window.

That is the one whose prediction is furthest from a blank post's. One offensive sentence makes a
post offensive, whereas one harmless sentence tells nothing, and this needs no label's name.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from relook.core.encoders.batching import by_token_budget
from relook.core.encoders.windows import Windows
from relook.core.progress import Progress, silent

TOKENS_AT_ONCE = 2**16
MOST_CANDIDATES = 3
TEMPERATURE = 0.1  # in nats


class Candidates(NamedTuple):
    """A post's strongest window for each label, the most telling first.

    Training mixes them by their weights, which are even until the model can tell windows apart.
    With one window alone, it might hold on to an untrained model's pick and never see an offence.
    """

    places: np.ndarray  # a row for each, as `Windows.positions` gives them
    weights: np.ndarray


def find_candidates(
    posts: Sequence[np.ndarray],
    blank: np.ndarray,
    windows: Windows,
    log_chances: Callable[[list[np.ndarray]], np.ndarray],
    progress: Progress = silent,
) -> list[Candidates]:
    lengths, done = np.array([len(post) for post in posts]), 0
    found: dict[int, Candidates] = {}
    for rows in by_token_budget(lengths, TOKENS_AT_ONCE):
        places = [windows.positions(lengths[row]) for row in rows]
        cut = [posts[row][one] for row, own in zip(rows, places, strict=True) for one in own]
        of_blank, *by_post = np.split(log_chances([blank, *cut]), np.cumsum([1, *map(len, places)]))
        found |= {row: _best(places[n], by_post[n], of_blank) for n, row in enumerate(rows)}
        progress((done := done + lengths[rows].sum()) / lengths.sum())
    return [found[row] for row in range(len(posts))]


def _best(places: np.ndarray, logs: np.ndarray, of_blank: np.ndarray) -> Candidates:
    divergences = (np.exp(logs) * (logs - of_blank)).sum(axis=1)  # Kullback and Leibler's
    strongest = np.unique(logs.argmax(axis=0))
    rows = strongest[np.argsort(-divergences[strongest], kind="stable")[:MOST_CANDIDATES]]
    return Candidates(places[rows], softmax(divergences[rows] / TEMPERATURE))
