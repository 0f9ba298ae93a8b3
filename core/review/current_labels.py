"""Where every post stands, without its text: light enough to keep a million in memory."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.questions import Question
from relook.core.dataset.ratings import disagreed, positions_of
from relook.core.dataset.record import Revision
from relook.core.dataset.snapshot import STATUS, TIE, UNLABELLED
from relook.core.dataset.votes import leading
from relook.core.store import datasets, decisions, indexes
from relook.core.store.datasets import Dataset

DECIDED = (
    "shown_label",
    "position",
    "tied",
    "decided",
    "status",
    "conflict",
    "leak_accepted",
    "pattern_allowed",
)
OF_IMPLICATIONS = {"post_id": "int64", "status": "str", "conflict": "bool"}


@dataclass(frozen=True)
class CurrentLabels:
    """posts, by post_id: split, majority, shown_label, tied, decided, status, conflict,
        leak_accepted, pattern_allowed, voters, agreed, position (of the shown label; see `ratings`)
    counts, by post_id: one column of vote counts per label
    implications, by implication_id: post_id, status, conflict; only those with a decision
    """

    dataset: Dataset
    revision: Revision
    posts: pd.DataFrame
    counts: pd.DataFrame
    implications: pd.DataFrame

    @property
    def labels(self) -> list[str]:
        return self.dataset.question.listed(self.counts.columns)

    @property
    def values(self) -> np.ndarray | None:
        return self.dataset.question.values(self.labels)

    @property
    def sent(self) -> pd.Index:
        """The posts that reviewers sent back, for their label or for an implication."""
        written = self.implications.post_id[self.implications.status == "sent"]
        return self.posts.index[(self.posts.status == "sent") | self.posts.index.isin(written)]

    @property
    def reviewed(self) -> pd.Index:
        decided = (self.posts.status != "") | self.posts.pattern_allowed
        return self.posts.index[decided].union(self.implications.post_id.unique())

    def index(self, name: str) -> pd.DataFrame:
        frame = indexes.read(self.dataset, self.revision.batches, name)
        return frame.set_axis(self.posts.index) if name in ("metadata", "texts") else frame

    def rows(self, post_ids: Any) -> np.ndarray:
        return self.posts.index.searchsorted(np.asarray(post_ids, dtype=np.int64))


def current_labels(dataset: Dataset) -> CurrentLabels:
    """As of now. Only the posts that were decided on since the last call are read again."""
    batches, decision_id = datasets.revision(dataset)
    lock, kept = _memory(dataset.first, batches).setdefault(
        dataset.question, (threading.Lock(), [])
    )
    with lock:
        known = kept[0] if kept else _undecided(dataset, batches)
        is_behind = decision_id > known.revision.decision
        kept[:] = [_caught_up(known, decision_id) if is_behind else known]
        return kept[0]


def sent_posts(dataset: Dataset) -> pd.Index:
    """For any of its questions."""
    return reduce(pd.Index.union, (current_labels(one).sent for one in dataset.each_part()))


def reviewed_posts(dataset: Dataset) -> pd.Index:
    """With a decision on any of its questions."""
    return reduce(pd.Index.union, (current_labels(one).reviewed for one in dataset.each_part()))


@lru_cache(maxsize=3)
def _memory(*state: object) -> dict[Question, tuple[threading.Lock, list[CurrentLabels]]]:
    return {}


def _undecided(dataset: Dataset, batches: tuple[int, ...]) -> CurrentLabels:
    posts = indexes.read(dataset, batches, "posts").set_index("post_id")
    counts = indexes.read(dataset, batches, "counts").reindex(range(len(posts)))
    votes, names = np.asfortranarray(counts), pd.Index([*counts.columns, TIE, UNLABELLED])
    voters, labels = votes.sum(axis=1), list(counts.columns)
    values = dataset.question.values(labels)
    majority = posts.majority.astype("category").cat.set_categories(names.unique())
    posts = posts.assign(
        majority=majority,
        shown_label=majority,
        position=positions_of(majority, labels, values),
        tied=(leading(votes, values) < 0) & (voters > 0),
        decided=False,
        status=pd.Categorical([""], ["", *STATUS.values()]).repeat(len(posts)),
        conflict=False,
        leak_accepted=False,
        pattern_allowed=False,
        voters=voters.astype("int32"),
        agreed=~disagreed(votes, values),
    )
    none = pd.DataFrame(columns=list(OF_IMPLICATIONS), index=pd.Index([], dtype="int64"))
    counts = counts.set_axis(posts.index)
    return CurrentLabels(dataset, Revision(batches, 0), posts, counts, none.astype(OF_IMPLICATIONS))


def _caught_up(known: CurrentLabels, decision_id: int) -> CurrentLabels:
    batches, since = known.revision
    touched = decisions.posts_touched(known.dataset, since, decision_id)
    snapshot = datasets.load(known.dataset, touched, batches)
    fresh, columns = snapshot.posts.assign(shown_label=snapshot.shown_labels()), {}
    fresh["position"] = positions_of(fresh.shown_label, known.labels, known.values)
    for name in DECIDED:
        columns[name] = known.posts[name].values.copy()
        columns[name][known.rows(fresh.index)] = fresh[name].to_numpy()
    implications = snapshot.implications.loc[lambda own: own.status != "", list(OF_IMPLICATIONS)]
    return replace(
        known,
        revision=Revision(batches, decision_id),
        posts=known.posts.assign(**columns),
        implications=pd.concat(
            [known.implications[~known.implications.post_id.isin(touched)], implications]
        ),
    )
