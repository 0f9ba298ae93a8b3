"""Posts as the map shows them."""

import numpy as np
import pandas as pd

from relook.core.review import current_run, post_table
from relook.core.store import datasets, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run


def maps(dataset: Dataset) -> list[Run]:
    """The published maps, oldest first."""
    return runs.finished(dataset, Kind.MAP, Kind.MODEL)


def scored_posts(dataset: Dataset, map_run: Run | None = None) -> pd.DataFrame:
    """Every post with its scores, cluster and coordinates, which are empty for newer posts."""
    predictions = results.predictions(dataset.workspace, current_run(dataset))
    predictions["is_anchor"] = predictions.anchor_id == predictions.index
    whole = dict.fromkeys(["cluster", "is_anchor", "likely_disagreement"], "Int64")
    spots = results.coordinates(dataset.workspace, map_run or runs.latest(dataset, Kind.MAP))
    posts = post_table(datasets.load(dataset))
    posts = posts.join(predictions.astype(whole)).join(spots).fillna({"predicted": ""})
    return posts.assign(error_score=posts.error_score.mask(posts.decided, 0))


def anchors(posts: pd.DataFrame) -> pd.DataFrame:
    """The anchors of `scored_posts`, largest cluster first."""
    sizes = posts.cluster.value_counts()
    return posts[posts.is_anchor == 1].sort_values("cluster", key=lambda c: -c.map(sizes))


def cluster_members(posts: pd.DataFrame, post: pd.Series) -> pd.DataFrame:
    """The rest of the post's cluster: its anchor, then the posts nearest on the map."""
    members = posts[posts.cluster == post.cluster].drop(post.name)
    distance = np.hypot(members.x - post.x, members.y - post.y).mask(members.is_anchor == 1, -1)
    return members.loc[distance.sort_values().index]
