"""Posts and clusters with their scores. Only leads get them as whole tables to take away."""

import pandas as pd

from relook.core.browsing import clusters
from relook.core.browsing.filters import Filters
from relook.core.browsing.posts import score_table, scored
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.queues import current_run
from relook.core.services.users import User, as_is, for_leads, for_reviewers
from relook.core.store import datasets, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

SCORE_COLUMNS = [
    *("id", "text", "label", "tied", "votes", "status", "predicted", "confidence", "error_score"),
    *("disagreement_score", "likely_disagreement", "cluster", "is_anchor", "x", "y", "topic"),
]

texts = for_reviewers(as_is(datasets.texts))
post_ids = for_reviewers(as_is(datasets.post_ids))
known_keys = for_reviewers(as_is(datasets.known_keys))
scoring_run = for_reviewers(as_is(runs.scoring_run))


@for_reviewers
def posts(user: User, current: CurrentLabels, run: Run | None, wanted: Filters) -> pd.DataFrame:
    return wanted.apply(current, run, scored(current, run))


@for_leads
def scores(user: User, dataset: Dataset, *, space: str | None = None) -> pd.DataFrame:
    """One row a post, with its out-of-fold scores, its cluster, its topic and its place on the map.

    With `space`, a training method, the place is on the map of that trained model.
    """
    return _as_scores(score_table(dataset, space=space))


@for_leads
def search(
    user: User, dataset: Dataset, words: str = "", *, like: str | None = None
) -> pd.DataFrame:
    """The rows of `scores` that have these words, or that are most like the post with this id."""
    if not words.strip() and like is None:
        raise RelookError("Give some words to search for, or the id of a post to find its like.")
    wanted = Filters(words, None if like is None else datasets.post_ids(dataset, [str(like)])[0])
    hits = posts(user, current_labels(dataset), current_run(dataset), wanted)
    return _as_scores(score_table(dataset, hits.index))


@for_leads
def cluster_table(user: User, dataset: Dataset) -> pd.DataFrame:
    """One row a cluster, with its anchor, its distinctive terms and how contested it is."""
    table = clusters.measured(current_labels(dataset), current_run(dataset))
    anchors = datasets.load(dataset, table.anchor_id).posts.loc[table.anchor_id]
    table = table.assign(anchor_id=anchors.key.array, anchor=anchors.text.array)
    return table.assign(rival=table.rival.astype("Int64").replace(0, None)).reset_index()


@for_leads
def name_cluster(user: User, dataset: Dataset, cluster: int, name: str) -> None:
    """It keeps its number and its name through later scans. An empty name takes it away."""
    clusters.rename(dataset, current_run(dataset), cluster, name)


def _as_scores(posts: pd.DataFrame) -> pd.DataFrame:
    return posts.rename(columns={"key": "id"})[SCORE_COLUMNS].reset_index(drop=True)
