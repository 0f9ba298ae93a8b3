"""Every post with its scores and its place on a map."""

from typing import Any

import pandas as pd

from relook.core.dataset.snapshot import Snapshot
from relook.core.errors import Cure, RelookError, listed
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.review.queues import current_run
from relook.core.store import datasets, results, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Kind, Run

UNSCORED = {
    "predicted": "",
    "confidence": float("nan"),
    "error_score": float("nan"),
    "disagreement_score": float("nan"),
    "likely_disagreement": False,
    "flagged": False,
    "cluster": 0,
    "distance": float("nan"),
}
UNPLACED = {"x": float("nan"), "y": float("nan")}


def maps(dataset: Dataset) -> list[Run]:
    """The published maps, oldest first."""
    return runs.finished(dataset, Kind.MAP, Kind.MODEL)


def scored(current: CurrentLabels, run: Run | None, map_run: Run | None = None) -> pd.DataFrame:
    """The current posts with the columns of UNSCORED and UNPLACED, and `topic`, or 0 for none."""
    workspace, posts = current.dataset.workspace, current.posts
    scores = results.predictions(workspace, run) if run else None
    spots = results.coordinates(workspace, map_run) if map_run else None
    columns = _joined(posts.index, scores, UNSCORED) | _joined(posts.index, spots, UNPLACED)
    columns |= _joined(posts.index, results.post_topics(workspace, run).to_frame(), {"topic": 0})
    doubt = columns["error_score"]
    columns["error_score"] = doubt.mask(posts.decided & doubt.notna(), 0)
    return posts.assign(**columns)


def contested(posts: pd.DataFrame) -> pd.Series:
    """For `scored` posts, 1 if the votes split or a reviewer says that it is contested.

    One that has too few votes to split counts by its forecast.
    """
    split = posts.disagreement_score.mask(posts.voters > 1, 1.0 - posts.agreed)
    return split.mask(posts.status == "contested", 1)


def worst(posts: pd.DataFrame, score: str, count: int) -> pd.DataFrame:
    """The first posts by a score, highest first."""
    return posts.iloc[posts[score].fillna(-1).reset_index(drop=True).nlargest(count).index]


def with_text(
    dataset: Dataset, posts: pd.DataFrame, everything: bool = False, quoted: bool = False
) -> tuple[pd.DataFrame, Snapshot]:
    """Some of `scored`, in the same order, with their stored columns and their votes in words."""
    snapshot = datasets.load(dataset, None if everything else posts.index)
    stored = snapshot.readable_posts(quoted)
    return posts.drop(columns=stored.columns, errors="ignore").join(stored), snapshot


def score_table(
    dataset: Dataset, post_ids: pd.Index | None = None, space: str | None = None
) -> pd.DataFrame:
    """For use outside Relook, where a post that no scan has met has empty cells."""
    run = current_run(dataset)
    posts = scored(current_labels(dataset), run, _map_of(dataset, space))
    everything = post_ids is None
    posts, _ = with_text(dataset, posts if everything else posts.loc[post_ids], everything)
    posts["is_anchor"] = posts.index.isin(results.clusters(dataset.workspace, run).anchor_id)
    whole = posts[["cluster", "is_anchor", "likely_disagreement"]].astype("Int64")
    posts = posts.assign(**whole.mask(posts.cluster == 0, axis=0))
    posts["topic"] = posts.topic.astype("Int64").mask(posts.topic == 0)
    return posts.astype({"predicted": "str", "tied": int, "x": float, "y": float})


def _map_of(dataset: Dataset, space: str | None) -> Run | None:
    """The sentence encoder's, or that of the model which was trained with the method `space`."""
    if space is None:
        return runs.latest(dataset, Kind.MAP)
    trained = {run.settings["method"]: run for run in runs.finished(dataset, Kind.MODEL)}
    if space not in trained:
        cause = (
            f"No map is of a model trained with {space!r}. There is {listed(trained) or 'none'}."
        )
        raise RelookError(cause, Cure("Make one", command="train"))
    return trained[space]


def _joined(
    post_ids: pd.Index, known: pd.DataFrame | None, blanks: dict[str, Any]
) -> dict[str, pd.Series]:
    """A run's columns for these posts, with blanks for those that it never met."""
    if known is None:
        return {name: pd.Series(blank, post_ids) for name, blank in blanks.items()}
    # Once for all columns. Sorted ids are merged without hashing, and equal ones only compared.
    _, _, rows = post_ids.join(known.index, return_indexers=True)
    if rows is None:
        return {name: known[name].set_axis(post_ids) for name in blanks}
    return {
        name: pd.Series(known[name].array.take(rows, allow_fill=True, fill_value=blank), post_ids)
        for name, blank in blanks.items()
    }
