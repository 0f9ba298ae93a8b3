"""Slices by a word or a phrase, and the words that nearly decide a label by themselves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from relook.core.browsing.search import with_words
from relook.core.dataset.words import duplicate_group, words_of
from relook.core.review.current_labels import CurrentLabels
from relook.core.slices import sides
from relook.core.slices.rates import Slices
from relook.core.store import indexes
from relook.core.store.datasets import Dataset

MOST_READ = 100_000  # posts, drawn at random from more
FEWEST_USES = 5  # distinct posts, for a word to be tried
MOST_LISTED = 50
LEAST_SHARE = 0.75  # of a shortcut's posts that have its label
LEAST_GAIN = 2 / 3  # of the way from that label's usual share to all posts
LEVEL = 0.05
PHRASE = re.compile(r'[^"“”]+\s[^"“”]+')


@dataclass(frozen=True)
class Reading:
    rows: np.ndarray  # among the current posts
    copies: np.ndarray  # a number that copies share
    uses: csr_array  # rows x words
    words: pd.Index


def shortcuts(current: CurrentLabels) -> Slices:
    """The surest first."""
    reading = _read(current.dataset.first, current.revision.batches)
    labelled = _labelled(current, reading)
    counts = (reading.uses.T @ labelled).toarray()
    tried = np.flatnonzero(counts.sum(axis=1) >= FEWEST_USES)
    totals = labelled.sum(axis=0)
    likely = tried[_decides(counts[tried], totals).any(axis=1)]
    tests = _judged(counts[likely], totals, len(tried)).set_axis(reading.words[likely])
    tests = tests[tests.is_shortcut].sort_values("p_value", kind="stable")
    whole_words = {word: f'"{word}"' for word in tests.index[:MOST_LISTED]}
    slices = _searched(current, whole_words, len(tried))
    # In some scripts a search also finds a word within others, where it may decide nothing.
    kept = np.flatnonzero(slices.about.shortcut_for != "")
    return Slices(slices.about.iloc[kept], [slices.members[place] for place in kept.tolist()])


def own(current: CurrentLabels, terms: Sequence[str]) -> Slices:
    """Each is a search, in which several words are a phrase even without quotes."""
    searches = {term: f'"{term}"' if PHRASE.fullmatch(term) else term for term in terms}
    return _searched(current, searches, len(searches))


def _searched(current: CurrentLabels, terms: dict[str, str], tried: int) -> Slices:
    """Of terms with their searches. `shortcut_for` is the label that one nearly decides, if any."""
    reading = _read(current.dataset.first, current.revision.batches)
    labelled, names = _labelled(current, reading), np.array([*sides.of_labels(current)[0], ""])
    members = [np.flatnonzero(with_words(current, search)) for search in terms.values()]
    counts = np.zeros((len(terms), labelled.shape[1]), int)
    for place, rows in enumerate(members):
        counts[place] = labelled[np.isin(reading.rows, rows)].sum(axis=0)
    tests = _judged(counts, labelled.sum(axis=0), tried)
    about = pd.DataFrame({"slice": [*terms], "search": [*terms.values()]}, dtype="str")
    decided = pd.Series(names[tests.side.where(tests.is_shortcut, -1)], dtype="str")
    return Slices(about.assign(shortcut_for=decided, p_value=tests.p_value), members)


def _decides(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Terms x labels."""
    usual = totals / max(totals.sum(), 1)
    least = np.maximum(usual + LEAST_GAIN * (1 - usual), LEAST_SHARE)
    return counts >= least * counts.sum(axis=1, keepdims=True) - 1e-9


def _judged(counts: np.ndarray, totals: np.ndarray, tried: int) -> pd.DataFrame:
    """For terms x labels, the `side` that each term leans to most clearly, and how clearly.

    It is Fisher's exact test, with Bonferroni's allowance for every term and label.
    """
    from scipy.stats import hypergeom

    if not counts.size or not totals.any():
        return pd.DataFrame({"side": 0, "p_value": 1.0, "is_shortcut": False}, range(len(counts)))

    def tail(count: int, total: int, uses: int) -> float:
        # hypergeom.sf takes a second for each on a large dataset.
        more = np.arange(count, uses + 1)
        return np.exp(hypergeom.logpmf(more, totals.sum(), total, uses)).sum()

    chances = np.vectorize(tail)(counts, totals, counts.sum(axis=1, keepdims=True))
    best = np.arange(len(counts)), chances.argmin(axis=1)
    p_value = np.minimum(chances[best] * tried * np.count_nonzero(totals), 1)
    is_shortcut = _decides(counts, totals)[best] & (p_value < LEVEL)
    return pd.DataFrame({"side": best[1], "p_value": p_value, "is_shortcut": is_shortcut})


def _labelled(current: CurrentLabels, reading: Reading) -> csr_array:
    """Rows x sides, with a 1 for the first of each post's copies that has a label."""
    side = sides.of_posts(current)[reading.rows]
    rows = np.flatnonzero(side >= 0)
    rows = rows[np.unique(reading.copies[rows], return_index=True)[1]]
    shape = len(side), len(sides.of_labels(current)[0])
    return csr_array((np.ones(len(rows), int), (rows, side[rows])), shape)


@lru_cache(maxsize=2)
def _read(dataset: Dataset, batches: tuple[int, ...]) -> Reading:
    every = indexes.read(dataset, batches, "texts").text
    rows = np.sort(np.random.default_rng(0).permutation(len(every))[:MOST_READ])
    texts, known = every.iloc[rows].tolist(), dict[str, int]()
    used = [{known.setdefault(word, len(known)) for word in words_of(text)} for text in texts]
    columns = np.fromiter((word for words in used for word in words), np.int32)
    starts = np.cumsum([0, *map(len, used)])
    uses = csr_array((np.ones(len(columns), np.int8), columns, starts), (len(rows), len(known)))
    copies = np.array([duplicate_group(text) for text in texts], np.int64)
    return Reading(rows, copies, uses, pd.Index(list(known), dtype="str"))
