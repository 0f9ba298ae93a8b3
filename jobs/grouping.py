"""A run's clusters and topics. They go on from the last run's, and keep their numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.semantics import topics
from relook.core.semantics.cluster_summaries import READ, cluster_summaries, distances_from_anchors
from relook.core.semantics.clusters import Clusters, cluster_within_labels, numbers_of
from relook.core.semantics.graph import Graph
from relook.core.signals.folds import Examples
from relook.core.signals.signal import Embed
from relook.core.store import cluster_names, results, rules, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.jobs.context import RunContext

CLUSTERS_PER_LABEL = 25


class Clustering(NamedTuple):
    clusters: Clusters
    described: pd.DataFrame  # by cluster
    places: pd.DataFrame  # by post_id: cluster and distance


def clustering(
    dataset: Dataset, snapshot: Snapshot, examples: Examples, vectors: np.ndarray, seed: int
) -> Clustering:
    shown, post_ids = snapshot.shown_labels().to_numpy(), snapshot.posts.index
    earlier, used = np.zeros(len(post_ids), dtype=int), [*cluster_names.read(dataset)]
    if last := _last(dataset.each_option()):
        labels = results.clusters(dataset.workspace, last).label
        before = results.predictions(dataset.workspace, last).cluster.reindex(
            post_ids, fill_value=0
        )
        # A relabelled post has left its cluster.
        earlier, used = np.where(before.map(labels) == shown, before, 0), [*used, *labels.index]
    start = earlier if last and last.settings.get("seed") == seed else None
    clusters = cluster_within_labels(
        vectors, shown, CLUSTERS_PER_LABEL, seed, ~examples.withheld, earlier=start
    )
    numbers = numbers_of(clusters, earlier, max(used, default=0))
    described = cluster_summaries(clusters, shown, vectors, examples.texts)
    described = described.assign(
        rival=np.append(0, numbers)[described.rival], anchor_id=post_ids[clusters.anchors]
    )
    places = {
        "cluster": numbers[clusters.membership].astype("int32"),
        "distance": distances_from_anchors(clusters, vectors),
    }
    described = described.set_axis(pd.Index(numbers, name="cluster")).sort_index()
    return Clustering(clusters, described, pd.DataFrame(places, post_ids))


def kept_clustering(dataset: Dataset, run: Run) -> Clustering:
    described = results.clusters(dataset.workspace, run)
    places = results.predictions(dataset.workspace, run)[["cluster", "distance"]]
    is_anchor = places.index.isin(described.anchor_id)
    membership = described.index.get_indexer(places.cluster)
    return Clustering(Clusters(membership, 1.0 - is_anchor), described, places)


def topic_frames(
    context: RunContext, posts: pd.DataFrame, vectors: np.ndarray, graph: Graph, embed: Embed
) -> dict[str, pd.DataFrame]:
    """A topic keeps its title for as long as most of its posts stay the same."""
    dataset, seed, post_ids = context.dataset, context.settings["seed"], posts.index
    last = _last(dataset.each_part())
    known, before = (
        results.topics(dataset.workspace, last),
        results.post_topics(dataset.workspace, last),
    )
    if last and len(known) and context.repeats(last):  # no label or opinion bears on topics
        return {"topics": known.reset_index(), "post_topics": before.reset_index()}
    earlier = before.reindex(post_ids, fill_value=0).to_numpy()
    is_continued = last is not None and last.settings.get("seed") == seed
    found = topics.find_topics(vectors, graph.firsts, seed, earlier * is_continued)
    named = cluster_names.read(dataset, of_topics=True)
    numbers = numbers_of(found, earlier, max([0, *known.index, *named, *rules.read(dataset).topic]))
    own = numbers[found.membership]
    stayed = pd.Series(own == earlier).groupby(own).mean().loc[numbers]
    titles = known.title.reindex(numbers).where(stayed > 0.5).astype("str")

    # An even sample, since the most central posts are the blandest.
    texts = posts.text.to_numpy(object)
    samples = [rows[:: len(rows) // (2 * READ) + 1] for rows in found.members]
    candidates = topics.phrases([texts[rows].tolist() for rows in samples])
    new = np.flatnonzero(titles.isna())
    centres = np.array([vectors[samples[place]].mean(axis=0) for place in new])
    titles.iloc[new] = topics.titles(
        [candidates[place] for place in new], centres, titles.dropna(), embed
    )
    described = {
        "topic": numbers,
        "title": titles.array,
        "phrases": [", ".join(list(own)[:8]) for own in candidates],
        "central_id": post_ids[found.anchors],
    }
    return {
        "topics": pd.DataFrame(described).sort_values("topic"),
        "post_topics": pd.DataFrame({"post_id": post_ids, "topic": own.astype("int32")}),
    }


def _last(parts: Iterable[Dataset]) -> Run | None:
    """Even if a batch that it met is undone, so that no number is given twice."""
    every = [run for part in parts for run in runs.published(part, *runs.SCORING)]
    return max(every, key=lambda run: run.finished_at or 0, default=None)
