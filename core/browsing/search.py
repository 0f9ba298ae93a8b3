"""Finding posts by their words, or by their likeness to one post."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.dataset.search_text import folded, starts_a_word
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.store import datasets, embeddings, results
from relook.core.store.runs import Run

MOST_CHARACTERS = 500
SIMILAR = 50
CANDIDATES = 2_000


def with_words(current: CurrentLabels, query: str) -> pd.Series:
    """Which posts have every word, or a longer one that starts so, and every "quoted phrase"."""
    if len(query) > MOST_CHARACTERS:
        raise RelookError(f"A search has at most {MOST_CHARACTERS} characters.")
    terms = re.findall(r'["“”]([^"“”]+)["“”]|(\S+)', folded(pd.Series([query]))[0])
    patterns = [_pattern(phrase.strip() or word, bool(phrase)) for phrase, word in terms]
    texts = current.index("texts").text
    chunks = pa.chunked_array(pa.array(texts)).chunks
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        hits = pool.map(partial(_matches, sorted(patterns, key=len, reverse=True)), chunks)
    return pd.Series(np.concatenate(list(hits)), texts.index)


def similar(current: CurrentLabels, run: Run, post_id: int) -> pd.Series:
    """By post_id, the cosines of the post and of those most like it, highest first.

    Candidates come from the neighbour graph, since a million vectors would not fit in memory.
    """
    dataset = current.dataset
    nearest = results.nearest(dataset.workspace, run)
    if post_id not in nearest.index:
        raise RelookError("This post came after the last scan. Scan again to find posts like it.")
    texts = datasets.texts(dataset, _around(nearest, post_id))
    vectors = embeddings.cached(dataset.workspace, (run.provenance or {})["space"], texts.tolist())
    cosines = pd.Series(vectors @ vectors[texts.index.get_loc(post_id)], texts.index)
    return cosines.mask(cosines.index == post_id, 2).nlargest(SIMILAR + 1).clip(upper=1)


def _pattern(term: str, whole: bool) -> str:
    words = [re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", word) for word in term.split()]
    return starts_a_word(term) + r"\s+".join(words) + (starts_a_word(term[-1:]) if whole else "")


def _matches(patterns: list[str], texts: pa.Array) -> np.ndarray:
    hits = np.ones(len(texts), dtype=bool)
    for pattern in patterns:
        # A pattern that starts with plain letters is several times quicker to rule out.
        for step in dict.fromkeys([pattern.removeprefix(r"\b"), pattern]):
            kept = pc.match_substring_regex(texts, step)
            hits[hits], texts = kept.to_numpy(zero_copy_only=False), texts.filter(kept)
    return hits


def _around(nearest: pd.DataFrame, post_id: int) -> list[int]:
    """The post, those that list it or its neighbours as near, and what a walk from them reaches."""
    if len(nearest) <= CANDIDATES:
        return nearest.index.tolist()
    graph, ids = nearest.to_numpy(), nearest.index
    own = [post_id, *graph[ids.searchsorted(post_id)]]
    marked = np.zeros(ids[-1] + 1, dtype=bool)
    marked[own] = True
    reached = pd.unique(np.append(own, ids[marked[graph].any(axis=1)][: CANDIDATES // 2]))
    for _ in range(10):
        further = graph[ids.searchsorted(reached)].ravel()
        reached = pd.unique(np.append(reached, further))[:CANDIDATES]
    return reached.tolist()
