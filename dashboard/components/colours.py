"""Colours that stay apart for colour-blind readers (Okabe and Ito's set, then Tol's)."""

PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#882255", "#999933", "#44AA99", "#6655CC", "#AA4499", "#117733"),
    *("#CC6677", "#332288", "#DDCC77", "#8C564B"),
)
RAMP = ("#b4c6d8", "#E69F00", "#B2182B")
GREY = "#999999"


def label_colour(label: str, labels: list[str]) -> str:
    return PALETTE[labels.index(label) % len(PALETTE)] if label in labels else GREY
