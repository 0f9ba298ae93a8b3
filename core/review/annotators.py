"""How far annotators agree, and how each one differs from the others."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.ratings import places
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import majority
from relook.core.errors import RelookError, listed
from relook.core.review import patterns
from relook.core.review.carelessness import carelessness, label_columns
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import Z, mean_share
from relook.core.store import datasets

ALPHA_POSTS = 50_000
COLUMNS = [
    *("annotator", "votes", "shared", "agreement", "low", "high", "strictness", "pattern"),
    *("careless", "guessing", "guessing_low", "guessing_high", "strictness_low", "strictness_high"),
]


def alpha(current: CurrentLabels) -> float | None:
    """Krippendorff's, nominal or on a scale interval. None if repeated posts have one label."""
    from nltk.metrics import AnnotationTask, binary_distance, interval_distance

    counts = current.counts.to_numpy()[current.posts.voters > 1]
    counts = np.random.default_rng(0).permutation(counts)[:ALPHA_POSTS]
    if counts.any(axis=0).sum() < 2:
        return None
    values = current.values
    labels = np.array(current.labels) if values is None else values
    # It does not depend on who cast which vote.
    votes = [
        (seat, post, label)
        for post, row in enumerate(counts)
        for seat, label in enumerate(np.repeat(labels, row).tolist())
    ]
    return AnnotationTask(votes, binary_distance if values is None else interval_distance).alpha()


def rarest_label(current: CurrentLabels) -> str:
    return current.counts.sum().idxmin() if current.labels else ""


def table(current: CurrentLabels, strict_about: str | None = None) -> pd.DataFrame:
    """A row for each named annotator, who is compared with the others on the same posts.

    On a scale, strictness is how much higher they rate, unless it is to be about one label.
    """
    label, votes = strict_about or rarest_label(current), current.index("voters")
    if strict_about and label not in current.labels:
        raise RelookError(f"{label!r} is not a label here. There is {listed(current.labels)}.")
    if not any(votes.annotator.cat.categories):
        return pd.DataFrame(columns=COLUMNS)
    rows, counts = current.rows(votes.post_id), current.counts.to_numpy()
    chosen, assessed = label_columns(current, votes), carelessness(current).to_dict("index")
    values, one_hot = current.values, np.eye(counts.shape[1])
    is_by_label = values is None or strict_about
    weights = (np.array(current.labels) == label) if is_by_label else values
    likeness = one_hot if values is None else 1 - abs(places(values)[:, None] - places(values))
    people = []
    for name, theirs in votes.groupby("annotator").indices.items():
        if name:
            own, others = _shared(one_hot[chosen[theirs]], counts[rows[theirs]])
            figures = _compared(own, others, likeness, weights)
            verdict = patterns.verdict(current, label, own, others, assessed[name])
            people.append({"annotator": name, "votes": len(theirs)} | figures | verdict)
    return pd.DataFrame(people, columns=COLUMNS).sort_values(
        "votes", ascending=False, kind="stable", ignore_index=True
    )


def without(current: CurrentLabels, annotator: str) -> pd.DataFrame:
    """The posts whose label would differ without this annotator's votes. Nothing is changed."""
    votes = current.index("voters")
    if not annotator or not len(theirs := votes[votes.annotator == annotator]):
        names = listed(filter(None, votes.annotator.cat.categories)) or "none"
        raise RelookError(f"No annotator is named {annotator!r}. There is {names}.")
    counts = current.counts.loc[theirs.post_id]
    own = np.array(current.labels) == theirs.label.to_numpy(str)[:, None]
    others = majority(counts - own, current.dataset.question)
    # Where the others give the same clear majority, there is no need to look further.
    record = datasets.record(
        current.dataset,
        counts.index[(others == "") | (others != majority(counts, current.dataset.question))],
    )
    then = Snapshot.of(replace(record, votes=record.votes[record.votes.annotator != annotator]))
    posts = Snapshot.of(record).readable_posts().assign(label_without=then.posts.label)
    posts = posts[posts.label != posts.label_without]
    columns = ["key", "text", "votes", "label", "label_without"]
    return posts[columns].rename(columns={"key": "id"}).reset_index(drop=True)


def _shared(own: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One person's votes and the others', on the posts that have both."""
    has_others = counts.sum(axis=1) > 1
    return own[has_others], (counts - own)[has_others]


def _compared(
    own: np.ndarray, others: np.ndarray, likeness: np.ndarray, weights: Any
) -> dict[str, float]:
    if not len(own):
        return {"shared": 0}
    voters = others.sum(axis=1)
    others = others / voters[:, None]
    agreement, gaps = (own @ likeness * others).sum(axis=1), (own - others) @ weights
    # As if there were one more gap of half the range, so that a few equal ones prove little.
    reach = Z * np.sqrt(gaps.var() / len(own) + (np.ptp(weights * 1.0) / 2 / len(own)) ** 2)
    return {
        "shared": len(own),
        **dict(zip(("agreement", "low", "high"), mean_share(agreement, voters), strict=True)),
        "strictness": gaps.mean(),
        "strictness_low": gaps.mean() - reach,
        "strictness_high": gaps.mean() + reach,
    }
