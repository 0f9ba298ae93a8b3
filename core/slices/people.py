"""The columns that describe annotators, such as age or gender, and each annotator's group."""

from functools import lru_cache

import numpy as np
import pandas as pd

from relook.core.dataset.fields import metadata_table
from relook.core.importing.answers import SEPARATORS
from relook.core.importing.cells import items
from relook.core.slices.bins import BINS, binned, in_order
from relook.core.store import indexes, origins
from relook.core.store.datasets import Dataset

READ = 25  # of an annotator's first posts, and as many of their last
MOST_GROUPS = 50
STEADY = 0.8  # the share of wrong guesses at a vote's value that knowing its annotator saves


@lru_cache(maxsize=4)
def groups(dataset: Dataset, batches: tuple[int, ...]) -> dict[str, pd.Series]:
    """By column, each annotator's group: the value that most of their votes have, if any."""
    voters = indexes.read(dataset, batches, "voters")
    theirs = voters[voters.annotator != ""].groupby("annotator").post_id
    votes = origins.votes_as_given(dataset, batches, {*theirs.head(READ), *theirs.tail(READ)})
    by_column = {}
    for name, values in _of_votes(votes).items():
        given = votes.assign(value=values.str.strip()).query("value != '' and annotator != ''")
        given = given.drop_duplicates(["post_id", "annotator"], keep="last")
        if len(given) and (own := _of_people(given.value, given.annotator)) is not None:
            by_column[name] = own
    return by_column


def _of_votes(votes: pd.DataFrame) -> dict[str, pd.Series]:
    """Each vote's own columns, and those that its post came with in the same batch.

    A file of one group's votes has the same value throughout, so that was stored as the posts'.
    """
    ballots = votes.groupby(["post_id", "batch_id"]).post_id
    places, sizes = ballots.cumcount().tolist(), ballots.transform("size").to_numpy()
    of_posts = metadata_table(votes.of_post)
    columns = {name: _per_vote(own, places, sizes) for name, own in of_posts.items()}
    for name, own in metadata_table(votes.metadata).items():
        columns[name] = own.mask(own == "", columns.get(name, ""))
    return columns


def _per_vote(cells: pd.Series, places: list[int], sizes: np.ndarray) -> pd.Series:
    """Where a post's cell lists a value for each of its votes, each vote gets its own."""
    codes, distinct = pd.factorize(cells)
    lists = [items(cell, SEPARATORS) for cell in distinct]
    fits = np.array([len(one) for one in lists], int)[codes] == sizes
    telling = (sizes > 1) & (cells != "").to_numpy()
    if 2 * fits[telling].sum() <= telling.sum():
        return cells
    own = zip(codes, places, fits, strict=True)
    return pd.Series([lists[code][place] if ok else "" for code, place, ok in own], dtype="str")


def _of_people(values: pd.Series, annotators: pd.Series) -> pd.Series | None:
    """None unless the values go with the people, and tell some of them apart."""
    uses = values.groupby([annotators, values]).size().sort_values(kind="stable")
    usual = uses.rename_axis(["annotator", "value"]).reset_index(name="uses")
    usual = usual.drop_duplicates("annotator", keep="last").set_index("annotator").value
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    if np.isfinite(numbers).all() and usual.nunique() > BINS:
        # An age moves on during a long project, so numbers need only stay close.
        within = numbers - numbers.groupby(annotators).transform("mean")
        strays, at_most = within.var(), numbers.var()
        own = binned(pd.to_numeric(usual).astype(float))[0]
    else:
        strays = (values != annotators.map(usual)).sum()
        at_most, own = len(values) - values.value_counts().max(), in_order(usual)
    return own if 1 < own.nunique() <= MOST_GROUPS and strays <= (1 - STEADY) * at_most else None
