"""Clusters with their names, and how contested each one is."""

import numpy as np
import pandas as pd

from relook.core.browsing.posts import scored
from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.store import cluster_names, datasets, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


def named(dataset: Dataset, run: Run) -> pd.DataFrame:
    """By cluster: label, anchor_id, size, terms, rival and name."""
    names = cluster_names.read(dataset)
    joined = names.groupby(_clusters_of(dataset, run, names.index)).agg(
        lambda own: " / ".join(own.unique())
    )
    clusters = results.clusters(dataset.workspace, run)
    return clusters.assign(name=joined.reindex(clusters.index, fill_value="").astype("str"))


def rename(dataset: Dataset, run: Run, cluster: int, name: str) -> None:
    """An empty name takes the name away."""
    anchors = results.clusters(dataset.workspace, run).anchor_id
    if cluster not in anchors.index:
        raise RelookError(f"There is no cluster {cluster!r}. They go from 1 to {len(anchors)}.")
    name = name.strip() and datasets.checked_name(name.strip(), "A cluster's")
    bearers = cluster_names.read(dataset).index
    old = bearers[_clusters_of(dataset, run, bearers) == cluster]
    cluster_names.replace(dataset, old, int(anchors[cluster]), name)


def measured(current: CurrentLabels, run: Run) -> pd.DataFrame:
    """`named`, with contested, flag_rate and the votes for each label as votes_LABEL.

    A post is contested if its votes split or a reviewer says so. One that has too few votes to
    split counts by its forecast.
    """
    posts, clusters = scored(current, run), named(current.dataset, run)
    contested = posts.disagreement_score.mask(posts.voters > 1, 1.0 - posts.agreed)
    contested = contested.mask(posts.status == "contested", 1)

    def total(values: pd.Series) -> pd.Series:
        return pd.Series(np.bincount(posts.cluster, values)[1:], clusters.index)

    return clusters.assign(
        contested=total(contested.fillna(0)) / total(contested.notna()),
        flag_rate=total(posts.flagged) / clusters["size"],
        **{f"votes_{label}": total(votes).astype(int) for label, votes in current.counts.items()},
    )


def _clusters_of(dataset: Dataset, run: Run, post_ids: pd.Index) -> pd.Series:
    """0 for a post that the run never met."""
    return results.predictions(dataset.workspace, run).cluster.reindex(post_ids, fill_value=0)
