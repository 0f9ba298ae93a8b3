"""Clashing duplicates: should two posts have one label and one split?"""

from typing import TYPE_CHECKING

import pandas as pd

from relook.core.choices import Concern
from relook.core.dataset.label_words import in_words
from relook.core.dataset.splits import stages
from relook.core.flags.queue import Outcome, Queue, label_decided, worst_first

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment


def score(assessment: Assessment) -> pd.DataFrame:
    posts, twins = assessment.snapshot.posts, assessment.duplicates.twins
    own, others = posts.iloc[twins.index], posts.iloc[twins.twin]

    def reason(pair: pd.Series, post: pd.Series, twin: pd.Series) -> str:
        (label,) = in_words([twin.label], assessment.snapshot.question)
        faults = [f"is labelled {label}"] if pair.conflict else []
        if pair.leaks:
            faults.append(f"is in {twin.split or 'train'}, which gives this {post.split} post away")
        kind = "An identical post" if pair.likeness == 1 else "A near-duplicate"
        another = pair.source >= 0 and not pair.leaks
        besides = f" Another duplicate, in an earlier split, gives this {post.split} post away."
        return f"{kind} {' and '.join(faults)}.{besides * another}"

    reasons = map(reason, *(frame.itertuples() for frame in (twins, own, others)), strict=True)
    columns = {"score": twins.likeness.to_numpy(float), "flagged": True, "reason": list(reasons)}
    sources = pd.array(posts.index, "Int32").take(twins.source.to_numpy(int), allow_fill=True)
    ids = {"twin_id": others.index, "source_id": sources}
    return worst_first(pd.DataFrame(columns | ids, own.index))


def outcome(items: pd.DataFrame, posts: pd.DataFrame, implications: pd.DataFrame) -> Outcome:
    """A clash ends with a decision on the post's label, or once the two labels agree. A leak ends
    when it is accepted, or once the post is in the same split as the leak's source.
    """
    own, twins = (posts.loc[ids].set_axis(items.index) for ids in (items.post_id, items.twin_id))
    if "source_id" not in items:  # a scan by 0.1.0 stored only the twin
        items = items.assign(source_id=items.twin_id.where(stages(own.split) > stages(twins.split)))
    leaked = items.source_id.notna()
    apart = stages(own.split) != stages(posts.split.loc[items.source_id.fillna(items.post_id)])
    clash = abs(own.position - twins.position) >= 1
    label = label_decided(items.assign(twin_id=pd.NA), posts, implications)
    # The two posts of a mere leak agreed from the start, which confirms nothing.
    agreed = ~clash & (~leaked | (twins.shown_label != twins.majority))
    return Outcome(
        {Concern.LABEL: clash & ~label.settled, Concern.LEAK: apart & ~own.leak_accepted},
        label.acted_on | agreed | (leaked & ~apart),
    )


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
