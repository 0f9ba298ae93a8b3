"""Colouring the map: each post's shade, the shades' colours, and their legend."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from relook.core.review.current_labels import CurrentLabels
from relook.dashboard.components.colours import GREY, PALETTE, label_colour, on_ramp, rgb_of

STEPS = 32
SCORES = {
    "Wrong-label score": "error_score",
    "Disagreement score": "disagreement_score",
    "Model's confidence": "confidence",
}
OWN = "Your column: "
OTHERS, BLANK = "(others)", "(none)"


@dataclass(frozen=True)
class Shading:
    shades: np.ndarray  # each post's, as a place in `colours`
    colours: list[str]
    legend: dict[str, str]  # words, and their colour
    is_ramp: bool = False  # then the highest are drawn on top

    @property
    def rgb(self) -> np.ndarray:
        return np.array([rgb_of(colour) for colour in self.colours], dtype=float)


def colourings(current: CurrentLabels) -> list[str]:
    own = [OWN + name for name in current.index("metadata")]
    return ["Label", "Topic", "Cluster", "Prediction", *SCORES, *own]


def shading(current: CurrentLabels, posts: pd.DataFrame, colouring: str) -> Shading:
    if colouring in ("Topic", "Cluster"):
        return by_group(posts[colouring.lower()])
    if colouring in SCORES:
        return by_number(posts[SCORES[colouring]])
    if colouring.startswith(OWN):
        return by_column(current.index("metadata")[colouring.removeprefix(OWN)])
    return by_label(posts.shown_label if colouring == "Label" else posts.predicted, current.labels)


def by_group(numbers: pd.Series) -> Shading:
    """By its number, so that a cluster or a topic keeps its colour."""
    return Shading((numbers.to_numpy() % len(PALETTE)).astype(np.int8), list(PALETTE), {})


def by_label(shown: pd.Series, labels: list[str]) -> Shading:
    names = [name or BLANK for name in shown.cat.categories]
    colours, used = [label_colour(name, labels) for name in names], shown.value_counts(sort=False)
    legend = {name: colour for name, colour, n in zip(names, colours, used, strict=True) if n}
    return Shading(shown.cat.codes.to_numpy(), colours, legend)


def by_column(column: pd.Series) -> Shading:
    """The commonest values get a colour each; numbers get a ramp."""
    if column.dtype == float:
        return by_number(column, column.min(), column.max())
    common = column.value_counts().drop("", errors="ignore").index[: len(PALETTE)].tolist()
    places = pd.Index(common).get_indexer(column.cat.categories)
    shades = np.where(places < 0, len(common), places)[column.cat.codes]
    legend = dict(zip(common, PALETTE, strict=False))
    legend |= {OTHERS: GREY} if (places < 0).any() else {}
    return Shading(shades.astype(np.int8), [*PALETTE[: len(common)], GREY], legend)


def by_number(values: pd.Series, low: float = 0, high: float = 1) -> Shading:
    colours = [GREY, *map(on_ramp, np.linspace(0, 1, STEPS))]
    shades = np.nan_to_num(1.5 + (values.to_numpy() - low) / (high - low) * (STEPS - 1))
    marks = np.linspace(0, 1, 5)
    legend = {
        number(low + m * (high - low), high - low): colours[round(1 + m * (STEPS - 1))]
        for m in marks
    }
    return Shading(shades.astype(np.int8), colours, legend, True)


def number(value: float, among: float) -> str:
    """With the digits that tell it from others which lie `among` a range that wide."""
    decimals = max(0, 2 - math.floor(math.log10(among)))
    # No comma in four digits, which may be a year.
    words = f"{value:{',' if abs(value) >= 10_000 else ''}.{0 if among >= 8 else decimals}f}"
    return words.rstrip("0").rstrip(".") if "." in words else words
