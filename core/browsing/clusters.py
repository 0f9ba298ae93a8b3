"""Clusters with their names, and how contested each one is."""

import numpy as np
import pandas as pd

from relook.core.browsing.posts import contested, scored
from relook.core.errors import Cure, RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.store import cluster_names, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


def named(dataset: Dataset, run: Run) -> pd.DataFrame:
    """By cluster: label, anchor_id, size, terms, rival and name."""
    clusters = results.clusters(dataset.workspace, run)
    return clusters.assign(name=cluster_names.of(dataset, clusters.index))


def rename(dataset: Dataset, run: Run, cluster: int, name: str) -> None:
    if cluster not in results.clusters(dataset.workspace, run).index:
        cure = Cure("See which there are", command="clusters")
        raise RelookError(f"There is no cluster {cluster!r}.", cure)
    cluster_names.change(dataset, cluster, name)


def measured(current: CurrentLabels, run: Run) -> pd.DataFrame:
    """`named`, with contested, flag_rate and the votes for each label as votes_LABEL."""
    posts, clusters = scored(current, run), named(current.dataset, run)
    disputed = contested(posts)

    def total(values: pd.Series) -> pd.Series:
        return pd.Series(np.bincount(posts.cluster, values)[clusters.index], clusters.index)

    return clusters.assign(
        contested=total(disputed.fillna(0)) / total(disputed.notna()),
        flag_rate=total(posts.flagged) / clusters["size"],
        **{f"votes_{label}": total(votes).astype(int) for label, votes in current.counts.items()},
    )
