"""How annotators agree, and how a careless one differs from one with a view of their own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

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
    """Krippendorff's, for nominal labels. None where no two labels meet on repeated posts."""
    from nltk.metrics.agreement import AnnotationTask

    counts = current.counts.to_numpy()[current.posts.voters > 1]
    counts = np.random.default_rng(0).permutation(counts)[:ALPHA_POSTS]
    if counts.any(axis=0).sum() < 2:
        return None
    # It does not depend on who cast which vote.
    votes = [
        (seat, post, label)
        for post, row in enumerate(counts)
        for seat, label in enumerate(np.repeat(current.labels, row).tolist())
    ]
    return AnnotationTask(votes).alpha()


def rarest_label(current: CurrentLabels) -> str:
    return current.counts.sum().idxmin() if current.labels else ""


def table(current: CurrentLabels, strict_about: str | None = None) -> pd.DataFrame:
    """A row for each named annotator, who is compared with the others on the same posts."""
    label, votes = strict_about or rarest_label(current), current.index("voters")
    if strict_about and label not in current.labels:
        raise RelookError(f"{label!r} is not a label here. There is {listed(current.labels)}.")
    rows, counts = current.rows(votes.post_id), current.counts.to_numpy()
    chosen = pd.Index(current.labels).get_indexer(votes.label.cat.categories)[votes.label.cat.codes]
    people = []
    for name, theirs in votes.groupby("annotator").indices.items():
        if name:
            own = np.eye(counts.shape[1])[chosen[theirs]]
            figures = _compared(own, counts[rows[theirs]] - own, current.labels.index(label))
            people.append({"annotator": name, "votes": len(theirs)} | figures)
    people_table = pd.DataFrame(
        people, columns=[*COLUMNS, "link", "doubt", "lean", "varies", "is_constant"]
    )
    enough = people_table[people_table.shared >= FEWEST]
    typical = enough.link.median()
    patterns = {one.Index: _pattern(one, typical, votes) for one in enough.itertuples()}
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


def _compared(own: np.ndarray, others: np.ndarray, label: int) -> dict[str, float]:
    voters = others.sum(axis=1)
    own, others = own[voters > 0], (others / np.maximum(voters, 1)[:, None])[voters > 0]
    if not len(own):
        return {"shared": 0}
    agreement = mean_share((own * others).sum(axis=1), voters[voters > 0])
    gaps, habit = own - others, own.mean(axis=0).argmax()
    leans = np.abs(gaps.mean(axis=0)) - CLEAR * gaps.std(axis=0) / len(own) ** 0.5
    unusual = (1 - own[:, habit]).sum(), (1 - others[:, habit]).sum()
    return {
        "shared": len(own),
        **dict(zip(("agreement", "low", "high"), agreement, strict=True)),
        "strictness": gaps[:, label].mean(),
        "link": _correlation(own, others),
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


def _pattern(one: Any, typical: float, votes: pd.DataFrame) -> str:
    linked = abs(one.link) > CLEAR * one.doubt
    if one.is_constant and not linked:
        return CONSTANT
    if one.varies and not linked and one.link < min(typical / 3, typical - CLEAR * one.doubt):
        return OWN_VIEW if _has_an_ally(one.annotator, votes) else RANDOM
    return OWN_VIEW if one.lean > 0.03 or (linked and one.link < typical / 3) else IN_LINE


def _has_an_ally(annotator: str, votes: pd.DataFrame) -> bool:
    """Random answers go with nobody's."""
    own = votes[votes.annotator == annotator]
    others = votes[votes.post_id.isin(own.post_id) & (votes.annotator != annotator)]
    both, bar = own.merge(others, on="post_id"), CLEAR + 1
    # On fewer posts, even a perfect match is not clear. Most of a crowd share only a few.
    both = both[both.groupby("annotator_y").post_id.transform("size") >= bar**2]
    labels = np.eye(len(votes.label.cat.categories))
    return any(
        _correlation(labels[pairs.label_x.cat.codes], labels[pairs.label_y.cat.codes])
        > bar * len(pairs) ** -0.5
        for _, pairs in both.groupby("annotator_y")
    )
