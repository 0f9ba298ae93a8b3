"""Clashing duplicates: should two posts have one label and one split?"""

from typing import TYPE_CHECKING

import pandas as pd

from relook.core.flags.queue import Outcome, Queue, label_decided, worst_first

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment


def score(assessment: "Assessment") -> pd.DataFrame:
    posts, twins = assessment.snapshot.posts, assessment.duplicates.twins
    own, others = posts.iloc[twins.index], posts.iloc[twins.twin]

    def reason(pair: pd.Series, post: pd.Series, twin: pd.Series) -> str:
        faults = [f"is labelled “{twin.label}”"] if pair.conflict else []
        if pair.leaks:
            faults.append(f"is in {twin.split or 'train'}, which gives this {post.split} post away")
        kind = "An identical post" if pair.likeness == 1 else "A near-duplicate"
        return f"{kind} {' and '.join(faults)}."

    reasons = map(reason, *(frame.itertuples() for frame in (twins, own, others)))
    columns = {"score": twins.likeness.to_numpy(float), "flagged": True, "reason": list(reasons)}
    return worst_first(pd.DataFrame(columns | {"twin_id": others.index}, own.index))


def outcome(items: pd.DataFrame, posts: pd.DataFrame, implications: pd.DataFrame) -> Outcome:
    """A clash ends when a reviewer gives the duplicate this post's label. A leak does not."""
    own, twins = (posts.split.loc[ids].array for ids in (items.post_id, items.twin_id))
    leaks = own.isin(["dev", "test"]) & (own != twins)
    return label_decided(items.assign(twin_id=items.twin_id.mask(leaks)), posts, implications)


QUEUE = Queue(
    name="duplicates",
    title="Clashing duplicates",
    question="Should these two posts have one label and one split?",
    when_empty="No duplicates differ in label or split.",
    score=score,
    outcome=outcome,
    score_means="words in common",
    columns=("duplicate_id",),
)
