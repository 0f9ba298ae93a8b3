"""A signal is a model's out-of-fold output for every post."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

NEIGHBOURHOOD = "neighbourhood vote"  # the share that disagreed, then the forecast
GRADIENTS = "integrated gradients"

Embed = Callable[[list[str]], np.ndarray]
Span = tuple[int, int, float]  # a word's start and end, and its pull on a signal, from -1 to 1


class About(StrEnum):
    LABEL = "label"  # one probability per label
    DISAGREEMENT = "disagreement"  # values from 0 to 1 that rise with the chance of a split vote


@dataclass(frozen=True)
class Signal:
    name: str
    about: str
    outputs: np.ndarray  # one row a post; NaN where it has nothing to say

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.outputs).any(axis=1)
