"""Topics with their names and labels, how contested they are, and their inconsistent pairs."""

import numpy as np
import pandas as pd

from relook.core.browsing.posts import contested, scored
from relook.core.dataset.ratings import at_odds
from relook.core.errors import Cure, RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import Z
from relook.core.store import cluster_names, datasets, embeddings, results
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run

PAIRS, CANDIDATE_PAIRS = 10, 300
NEIGHBOURS = 3  # of each post, among which a pair is looked for
LEAST_ALIKE = 0.5  # a cosine


def named(dataset: Dataset, run: Run) -> pd.DataFrame:
    """By topic: title and phrases as the scan found them, central_id, and `own_name`."""
    topics = results.topics(dataset.workspace, run)
    return topics.assign(own_name=cluster_names.of(dataset, topics.index, of_topics=True))


def names(dataset: Dataset, run: Run) -> pd.Series:
    """A user's own comes first."""
    found, own = results.topics(dataset.workspace, run).title, cluster_names.read(dataset, True)
    chosen = [own.get(number) or title or f"Topic {number}" for number, title in found.items()]
    return pd.Series(chosen, found.index, "str")


def check(dataset: Dataset, run: Run, topic: int | None = None) -> None:
    if (known := results.topics(dataset.workspace, run)).empty:
        raise RelookError(
            "The dataset's last scan found no topics.", Cure("Scan it again", command="scan")
        )
    if topic is not None and topic not in known.index:
        raise RelookError(
            f"There is no topic {topic!r}.", Cure("See which there are", command="topics")
        )


def measured(current: CurrentLabels, run: Run) -> pd.DataFrame:
    """`named`, with name, size, contested, beyond, low, high, flag_rate and posts_LABEL.

    `beyond` is how much more contested it is than other posts with the same labels are, and `low`
    and `high` are its 95% interval.
    """
    posts, topics = scored(current, run), named(current.dataset, run)
    posts = posts.assign(contested=contested(posts))
    # A tie is contested by definition, so as a label it would explain itself away.
    label = posts.shown_label.where(posts.shown_label.isin(current.labels))
    usual = posts.contested.groupby(label, observed=True).transform("mean")
    if label.notna().any():
        usual = usual.fillna(usual.mean())
        usual += posts.contested.mean() - usual[posts.contested.notna()].mean()
    by_topic = posts.assign(beyond=posts.contested - usual).groupby("topic")
    beyond, error = by_topic.beyond.mean(), Z * by_topic.beyond.sem()
    mix = pd.crosstab(posts.topic, label).reindex(
        topics.index, columns=current.labels, fill_value=0
    )
    figures = {
        "name": names(current.dataset, run),
        "size": by_topic.size(),
        "contested": by_topic.contested.mean(),
        "beyond": beyond,
        "low": beyond - error,
        "high": beyond + error,
        "flag_rate": by_topic.flagged.mean(),
    }
    return topics.join(pd.DataFrame(figures, topics.index)).join(mix.add_prefix("posts_"))


def pairs(current: CurrentLabels, run: Run, topic: int) -> pd.DataFrame:
    """post_id, other_id and likeness of its near-alike posts with two labels, nearest first."""
    dataset, posts = current.dataset, scored(current, run)
    own = posts.index[posts.topic == topic]
    nearest = results.nearest(dataset.workspace, run).loc[own].iloc[:, :NEIGHBOURS].to_numpy()
    # Each post's nearest comes before any post's second nearest.
    ends = np.column_stack([np.tile(own, nearest.shape[1]), nearest.T.ravel()])
    ends = ends[np.isin(ends[:, 1], own)]
    labels, count = posts.shown_label.cat.codes.to_numpy()[current.rows(ends)], len(current.labels)
    ends, labels = (one[(labels < count).all(axis=1)] for one in (ends, labels))
    ends = np.sort(ends[at_odds(count, current.values)[labels[:, 0], labels[:, 1]]], axis=1)
    found = pd.DataFrame(ends, columns=["post_id", "other_id"]).drop_duplicates()[:CANDIDATE_PAIRS]
    if found.empty:
        return found.assign(likeness=0.0)
    texts, space = datasets.texts(dataset, np.unique(found)), (run.provenance or {})["space"]
    vectors = embeddings.cached(dataset.workspace, space, texts.tolist())
    first, second = (vectors[texts.index.get_indexer(ids)] for _, ids in found.items())
    found = found.assign(likeness=(first * second).sum(axis=1).clip(max=1).astype(float))
    found = found[found.likeness >= LEAST_ALIKE].sort_values("likeness", ascending=False)
    # One odd post would otherwise be in every pair.
    repeats = found[["post_id", "other_id"]].stack().duplicated().groupby(level=0).any()
    return found[~repeats.reindex(found.index)].head(PAIRS).reset_index(drop=True)
