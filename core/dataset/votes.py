"""Which votes count, and counting them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from relook.core.dataset.fields import merged
from relook.core.dataset.questions import Question


def in_force(votes: pd.DataFrame) -> pd.DataFrame:
    """Each voter's latest, from all votes oldest first. A post's unnamed voters count as one.

    A vote that is merely given again keeps its first batch, so it is no news to a decision.
    """
    codes, names = pd.factorize(votes.annotator)
    voter, batch = votes.post_id.to_numpy() * len(names) + codes, votes.batch_id.to_numpy()
    _, first_vote, place = np.unique(voter, return_index=True, return_inverse=True)
    returning = np.bincount(place, batch != batch[first_vote][place])[place] > 0
    if not returning.any():
        return votes
    own = votes[returning].assign(voter=voter[returning])
    # A ballot is what a voter has given since they last replaced all that they gave before.
    opens = ~own.duplicated(["voter", "batch_id"]) & (own.adds == 0)
    own["ballot"] = opens.groupby(own.voter).cumsum()
    own["ballot_size"] = own.groupby(["voter", "ballot"]).label.transform("size")
    own["nth"] = own.groupby(["voter", "ballot", "label"]).cumcount()
    alike = own.groupby(["voter", "label", "nth"]).ngroup()

    last = own[["ballot", "ballot_size", "round"]].groupby(alike).shift()
    repeats = (own.ballot == last.ballot + 1) & (own.adds == 0)
    repeats &= (own["round"] == 0) | (own["round"] == last["round"])  # a new round asks anew
    repeats &= repeats.groupby([own.voter, own.ballot]).transform("sum") == last.ballot_size
    first = own.index.to_series().mask(repeats).groupby(alike).ffill().astype("int64")
    latest = first[own.ballot == own.groupby("voter").ballot.transform("max")]

    metadata = merged(own.metadata.set_axis(first).loc[lambda cells: cells != ""])
    votes = votes.copy()
    votes.loc[metadata.index, "metadata"] = metadata
    return votes[~returning | votes.index.isin(latest)]


def applicable(votes: pd.DataFrame, question: Question) -> pd.Series:
    """Which votes are counted. Ratings are not, where most say that the question does not apply."""
    is_skip = votes.label.isin([question.skip])
    if not is_skip.any():
        return ~is_skip
    return ~is_skip & (is_skip.groupby(votes.post_id).transform("mean") <= 0.5)


def count_votes(votes: pd.DataFrame, post_ids: pd.Index, labels: list[str]) -> pd.DataFrame:
    counts = np.zeros((len(post_ids), len(labels)), dtype=np.int64)
    cells = post_ids.get_indexer(votes.post_id), pd.Index(labels).get_indexer(votes.label)
    np.add.at(counts, cells, 1)
    return pd.DataFrame(counts, index=post_ids, columns=labels)


def leading(counts: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Each row's column with the most votes, or -1 for a tie or no votes.

    Given the columns' `values` on a scale, it is the median, which never ties.
    """
    if values is not None:
        return _median(counts, values)
    lead, most = np.full(len(counts), -1), np.zeros(len(counts), counts.dtype)
    for label, votes in enumerate(counts.T):
        lead = np.where(votes > most, label, np.where(votes == most, -1, lead))
        most = np.maximum(most, votes)
    return lead


def _median(counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """With two middle votes, the label nearest their midpoint, and of two such the lower."""
    if not counts.size:
        return np.full(len(counts), -1)
    below, half = counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True) / 2
    # The margins are for shares of the votes, whose sums are rounded.
    middle = sum(values[(below > half + margin).argmax(axis=1)] for margin in (-1e-9, 1e-9)) / 2
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, middle - 1e-9)
    return np.where(half[:, 0] > 0, nearest, -1)


def majority(counts: pd.DataFrame, question: Question) -> pd.Series:
    """The label with the most votes, or the median rating; empty for a tie or no votes."""
    names = np.array([*counts.columns, ""], dtype=object)
    lead = leading(counts.to_numpy(), question.values(list(counts.columns)))
    return pd.Series(names[lead], counts.index, dtype="str")


def tally(counts: Iterable[int], labels: list[str], quoted: bool = True) -> str:
    """Votes in words, such as "2 for “hostile”, 1 for “harmless”". Labels may be numbers too."""
    names = [f"“{label}”" for label in labels] if quoted else labels
    most_first = sorted(zip(counts, names, strict=True), key=lambda pair: -pair[0])
    return ", ".join(f"{count} for {label}" for count, label in most_first if count)
