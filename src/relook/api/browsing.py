"""Posts and clusters with their scores."""

import pandas as pd

from relook.api.arguments import find
from relook.core.browsing import clusters as cluster_views
from relook.core.browsing.filters import Filters
from relook.core.browsing.posts import score_table, scored
from relook.core.errors import RelookError
from relook.core.review import queues
from relook.core.review.current_labels import current_labels
from relook.core.store import datasets

SCORE_COLUMNS = [
    *("id", "text", "label", "tied", "votes", "status", "predicted", "confidence", "error_score"),
    *("disagreement_score", "likely_disagreement", "cluster", "is_anchor", "x", "y"),
]


def scores(dataset: str) -> pd.DataFrame:
    """One row a post, with its out-of-fold scores, its cluster and its place on the map."""
    return _as_scores(score_table(find(dataset)))


def search(dataset: str, words: str = "", *, like: str | None = None) -> pd.DataFrame:
    """The rows of `scores` that have these words, or that are most like the post with this id."""
    if not words.strip() and like is None:
        raise RelookError("Give some words to search for, or the id of a post to find its like.")
    found = find(dataset)
    run, snapshot = queues.current_run(found), current_labels(found)
    wanted = Filters(words, None if like is None else datasets.post_ids(found, [str(like)])[0])
    hits = wanted.apply(snapshot, run, scored(snapshot, run))
    return _as_scores(score_table(found, hits.index))


def clusters(dataset: str) -> pd.DataFrame:
    """One row a cluster, with its anchor, its distinctive terms and how contested it is."""
    found = find(dataset)
    table = cluster_views.measured(current_labels(found), queues.current_run(found))
    anchors = datasets.load(found, table.anchor_id).posts.loc[table.anchor_id]
    table = table.assign(anchor_id=anchors.key.array, anchor=anchors.text.array)
    return table.assign(rival=table.rival.astype("Int64").replace(0, None)).reset_index()


def name_cluster(dataset: str, cluster: int, name: str) -> None:
    """After a later scan, the name goes to the cluster that holds this one's anchor."""
    found = find(dataset)
    cluster_views.rename(found, queues.current_run(found), cluster, name)


def _as_scores(posts: pd.DataFrame) -> pd.DataFrame:
    return posts.rename(columns={"key": "id"})[SCORE_COLUMNS].reset_index(drop=True)
