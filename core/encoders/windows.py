"""Reading a post that is too long for a model, as overlapping windows of its tokens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIZE = 64  # tokens; in a larger window, one offensive sentence is drowned by the others
OVERLAP = 0.25


@dataclass(frozen=True)
class Windows:
    limit: int  # a post with no more tokens than this is read in one piece
    opening: int  # how many special tokens come before the text's own
    closing: int  # and after them

    @classmethod
    def of(cls, limit: int, is_special: Sequence[int]) -> Windows:
        """`is_special` is the tokenizer's mask for any word."""
        return cls(limit, list(is_special).index(0), list(is_special)[::-1].index(0))

    def positions(self, length: int) -> np.ndarray:
        """A row for each window, of the places in the post that its tokens come from."""
        if length <= self.limit:
            return np.arange(length)[None]
        size = min(SIZE, self.limit)
        step = max(1, (size - self.opening - self.closing) * (1 - OVERLAP))
        shifts = np.linspace(0, length - size, math.ceil((length - size) / step) + 1)
        return self._shifted(length, size, shifts.round().astype(int))

    def first(self, length: int) -> np.ndarray:
        """The places that plain truncation keeps."""
        return self._shifted(length, min(length, self.limit), np.zeros(1, dtype=int))[0]

    def cut(self, tokens: np.ndarray) -> list[np.ndarray]:
        return [tokens] if len(tokens) <= self.limit else list(tokens[self.positions(len(tokens))])

    def _shifted(self, length: int, size: int, shifts: np.ndarray) -> np.ndarray:
        """Every window has the post's special tokens at its ends."""
        rows = np.tile(np.arange(size), (len(shifts), 1))
        rows[:, self.opening : size - self.closing] += shifts[:, None]
        rows[:, size - self.closing :] += length - size
        return rows
