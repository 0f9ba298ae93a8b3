"""Where every post stands, without its text: light enough to keep a million in memory."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import STATUS, TIE, UNLABELLED, leading
from relook.core.store import datasets, decisions, indexes
from relook.core.store.datasets import Dataset

OF_IMPLICATIONS = {"post_id": "int64", "status": "str", "conflict": "bool"}


@dataclass(frozen=True)
class CurrentLabels:
    """posts, by post_id: split, majority, shown_label, decided, status, conflict, voters, agreed
    counts, by post_id: one column of vote counts per label
    implications, by implication_id: post_id, status, conflict; only those with a decision
    """

    dataset: Dataset
    revision: tuple[int, int]
    posts: pd.DataFrame
    counts: pd.DataFrame
    implications: pd.DataFrame

    @property
    def labels(self) -> list[str]:
        return list(self.counts.columns)

    @property
    def sent(self) -> pd.Index:
        """The posts that reviewers sent back, for their label or for an implication."""
        written = self.implications.post_id[self.implications.status == "sent"]
        return self.posts.index[(self.posts.status == "sent") | self.posts.index.isin(written)]

    @property
    def reviewed(self) -> pd.Index:
        return self.posts.index[self.posts.status != ""].union(self.implications.post_id.unique())

    def index(self, name: str) -> pd.DataFrame:
        return indexes.read(self.dataset, self.revision[0], name)

    def rows(self, post_ids: Any) -> np.ndarray:
        return self.posts.index.searchsorted(np.asarray(post_ids, dtype=np.int64))


def current_labels(dataset: Dataset) -> CurrentLabels:
    """As of now. Only the posts that were decided on since the last call are read again."""
    import_id, decision_id = datasets.revision(dataset)
    lock, kept = _memory(dataset, import_id)
    with lock:
        known = kept[0] if kept else _as_imported(dataset, import_id)
        kept[:] = [_caught_up(known, decision_id) if decision_id > known.revision[1] else known]
        return kept[0]


@lru_cache(maxsize=3)
def _memory(dataset: Dataset, import_id: int) -> tuple[threading.Lock, list[CurrentLabels]]:
    return threading.Lock(), []


def _as_imported(dataset: Dataset, import_id: int) -> CurrentLabels:
    posts = indexes.read(dataset, import_id, "posts").set_index("post_id")
    counts = indexes.read(dataset, import_id, "counts").reindex(range(len(posts)))
    votes, names = np.asfortranarray(counts), pd.Index([*counts.columns, TIE, UNLABELLED])
    voters, lead = votes.sum(axis=1), leading(votes)
    codes = np.where(lead >= 0, lead, counts.shape[1] + (voters == 0))
    majority = pd.Categorical(names, names.unique()).take(codes)
    posts = posts.assign(
        majority=majority,
        shown_label=majority,
        decided=False,
        status=pd.Categorical([""], ["", *STATUS.values()]).repeat(len(posts)),
        conflict=False,
        leak_accepted=False,
        voters=voters.astype("int32"),
        agreed=(votes > 0).sum(axis=1) < 2,
    )
    none = pd.DataFrame(columns=list(OF_IMPLICATIONS), index=pd.Index([], dtype="int64"))
    counts = counts.set_axis(posts.index)
    return CurrentLabels(dataset, (import_id, 0), posts, counts, none.astype(OF_IMPLICATIONS))


def _caught_up(known: CurrentLabels, decision_id: int) -> CurrentLabels:
    import_id, since = known.revision
    touched = decisions.posts_touched(known.dataset, since, decision_id)
    snapshot = datasets.load(known.dataset, touched, import_id)
    fresh, columns = snapshot.posts.assign(shown_label=snapshot.shown_labels()), {}
    for name in ("shown_label", "decided", "status", "conflict", "leak_accepted"):
        columns[name] = known.posts[name].values.copy()
        columns[name][known.rows(fresh.index)] = fresh[name].to_numpy()
    implications = snapshot.implications.loc[lambda own: own.status != "", list(OF_IMPLICATIONS)]
    return replace(
        known,
        revision=(import_id, decision_id),
        posts=known.posts.assign(**columns),
        implications=pd.concat(
            [known.implications[~known.implications.post_id.isin(touched)], implications]
        ),
    )
