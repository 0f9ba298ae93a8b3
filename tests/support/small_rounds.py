"""Rounds of posts that a test chooses, which need no scan."""

import pandas as pd

import relook
from relook.core.dataset.round_settings import Settings
from relook.core.store import datasets, rounds
from relook.core.store.workspace import open_workspace


def import_posts(texts=tuple(f"Post {n}" for n in range(8))):
    """The dataset "d", with the ids p0, p1 and so on. Old Hand voted on p0 to p3 alone."""
    rows = [
        (f"p{n}", text, "Old Hand" if n < 4 else "other", ["fine", "hate"][n % 2])
        for n, text in enumerate(texts)
    ]
    relook.import_data(pd.DataFrame(rows, columns=["id", "text", "annotator", "label"]), "d")


def start(**wanted):
    """A round that wants so many votes on each of these posts."""
    dataset = datasets.find(open_workspace(), "d")
    posts = datasets.load(dataset).posts.loc[lambda rows: rows.key.isin(wanted)]
    items = posts.assign(wanted=posts.key.map(wanted), role="flagged", expected=0.5)
    items = items.assign(implication_id=None)
    return rounds.create(dataset, Settings(9), items, items[:0]).number
