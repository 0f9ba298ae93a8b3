"""Colours that stay apart for colour-blind readers (Okabe and Ito's set, then Tol's)."""

import numpy as np

from relook.core.dataset.questions import Ratings

PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#882255", "#999933", "#44AA99", "#6655CC", "#AA4499", "#117733"),
    *("#CC6677", "#332288", "#DDCC77", "#8C564B"),
)
RAMP = ("#b4c6d8", "#E69F00", "#B2182B")
RATINGS = ("#5302a3", "#b83289", "#ed7953", "#f5c518")  # from plasma, darkest for the lowest
GREY = "#999999"


def label_colour(label: str, labels: list[str]) -> str:
    if label not in labels:
        return GREY
    if isinstance(labels, Ratings):
        return on_ramp(labels.index(label) / max(len(labels) - 1, 1), RATINGS)
    return PALETTE[labels.index(label) % len(PALETTE)]


def on_ramp(share: float, ramp: tuple[str, ...] = RAMP) -> str:
    stops = np.array([rgb_of(colour) for colour in ramp])
    parts = (np.interp(share, np.linspace(0, 1, len(ramp)), part) for part in stops.T)
    return f"#{bytes(map(int, parts)).hex()}"


def rgb_of(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
