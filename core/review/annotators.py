"""How annotators agree, and how a careless one differs from one with a view of their own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset.ratings import places
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import majority
from relook.core.errors import RelookError, listed
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import mean_share
from relook.core.store import datasets

ALPHA_POSTS = 50_000
FEWEST = 30  # votes on posts that others voted on too
CLEAR = 3.0  # standard errors
TOO_FEW, IN_LINE = "too few shared posts to tell", "in line with the others"
CONSTANT, RANDOM, OWN_VIEW = (
    "nearly always one answer",
    "answers look random",
    "a view of their own",
)
COLUMNS = ["annotator", "votes", "shared", "agreement", "low", "high", "strictness", "pattern"]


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
    rows, counts = current.rows(votes.post_id), current.counts.to_numpy()
    chosen = pd.Index(current.labels).get_indexer(votes.label.cat.categories)[votes.label.cat.codes]
    values, one_hot = current.values, np.eye(counts.shape[1])
    is_by_label = values is None or strict_about
    weights = (np.array(current.labels) == label) if is_by_label else values
    # Each label as the numbers by which two annotators' answers are compared.
    coding = one_hot if values is None else places(values)[:, None]
    likeness = one_hot if values is None else 1 - abs(coding - coding.T)
    people = []
    for name, theirs in votes.groupby("annotator").indices.items():
        if name:
            own = one_hot[chosen[theirs]]
            figures = _compared(own, counts[rows[theirs]] - own, coding, likeness, weights)
            people.append({"annotator": name, "votes": len(theirs)} | figures)
    people_table = pd.DataFrame(
        people, columns=[*COLUMNS, "link", "doubt", "lean", "varies", "is_constant"]
    )
    enough = people_table[people_table.shared >= FEWEST]
    typical = enough.link.median()
    votes = votes.assign(label=chosen)
    patterns = {one.Index: _pattern(one, typical, votes, coding) for one in enough.itertuples()}
    people_table["pattern"] = [patterns.get(row, TOO_FEW) for row in people_table.index]
    return people_table[COLUMNS].sort_values(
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


def _compared(
    own: np.ndarray, others: np.ndarray, coding: np.ndarray, likeness: np.ndarray, weights: Any
) -> dict[str, float]:
    voters = others.sum(axis=1)
    own, others = own[voters > 0], (others / np.maximum(voters, 1)[:, None])[voters > 0]
    if not len(own):
        return {"shared": 0}
    agreement = mean_share((own @ likeness * others).sum(axis=1), voters[voters > 0])
    gaps, habit = (own - others) @ coding, own.mean(axis=0).argmax()
    leans = np.abs(gaps.mean(axis=0)) - CLEAR * gaps.std(axis=0) / len(own) ** 0.5
    unusual = (1 - own[:, habit]).sum(), (1 - others[:, habit]).sum()
    return {
        "shared": len(own),
        **dict(zip(("agreement", "low", "high"), agreement, strict=True)),
        "strictness": ((own - others) @ weights).mean(),
        "link": _correlation(own @ coding, others @ coding),
        "doubt": len(own) ** -0.5,
        "lean": leans.max(),
        # A handful of unusual votes cannot show whether they go with the others'.
        "varies": unusual[0] >= 8,
        "is_constant": unusual[0] <= 0.02 * len(own) and unusual[1] >= 8 + 5 * unusual[0],
    }


def _correlation(own: np.ndarray, others: np.ndarray) -> float:
    """Whether their answer moves with the others', however strict either is."""
    own, others = own - own.mean(axis=0), others - others.mean(axis=0)
    return float((own * others).sum() / max(((own**2).sum() * (others**2).sum()) ** 0.5, 1e-9))


def _pattern(one: Any, typical: float, votes: pd.DataFrame, coding: np.ndarray) -> str:
    linked = abs(one.link) > CLEAR * one.doubt
    if one.is_constant and not linked:
        return CONSTANT
    if one.varies and not linked and one.link < min(typical / 3, typical - CLEAR * one.doubt):
        return OWN_VIEW if _has_an_ally(one.annotator, votes, coding) else RANDOM
    return OWN_VIEW if one.lean > 0.03 or (linked and one.link < typical / 3) else IN_LINE


def _has_an_ally(annotator: str, votes: pd.DataFrame, coding: np.ndarray) -> bool:
    """Random answers go with nobody's."""
    own = votes[votes.annotator == annotator]
    others = votes[votes.post_id.isin(own.post_id) & (votes.annotator != annotator)]
    both, bar = own.merge(others, on="post_id"), CLEAR + 1
    # On fewer posts, even a perfect match is not clear. Most of a crowd share only a few.
    both = both[both.groupby("annotator_y").post_id.transform("size") >= bar**2]
    return any(
        _correlation(coding[pairs.label_x], coding[pairs.label_y]) > bar * len(pairs) ** -0.5
        for _, pairs in both.groupby("annotator_y")
    )
