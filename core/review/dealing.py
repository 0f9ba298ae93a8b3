"""Dealing each reviewer a hand of items that no other reviewer holds."""

import pandas as pd

from relook.core.store import decisions, reviewers
from relook.core.store.datasets import Dataset

HAND = 30
REACH = 50 * HAND  # how far down a queue is dealt from, which allows for 50 reviewers at once


def deal(
    dataset: Dataset, reviewer: str, queue: str, items: pd.DataFrame, showing: int | None = None
) -> pd.DataFrame:
    """The reviewer's next items, with what they have skipped at the back.

    `showing` is the post on their screen, which stays theirs.
    """
    skips = decisions.skips(dataset, reviewer, queue)
    items = items.iloc[: REACH + len(skips)]
    skipped_at = dict(zip(_subjects(skips), skips.id, strict=True))
    items = items.assign(skipped=[skipped_at.get(subject, 0) for subject in _subjects(items)])
    items = items.sort_values("skipped", kind="stable")
    wanted = items.post_id.unique().tolist()
    held = reviewers.lease(dataset, reviewer, lambda others: share(wanted, others, showing))
    return items[items.post_id.isin(held)].head(HAND)


def share(wanted: list[int], others: pd.DataFrame, showing: int | None) -> list[int]:
    """The first free posts. Near a queue's end, also some from the back of others' hands."""
    others = others[others.index.isin(wanted)]
    taken = set(others.index)
    free = [post for post in wanted if post not in taken or post == showing]
    fair = min(HAND, len(wanted) // (others.reviewer.nunique() + 1))
    # The post in a hand's first place is on its reviewer's screen.
    spare = others[(others.place >= max(fair, 1)) & (others.index != showing)].place
    chosen = {*free[:HAND], *spare.nlargest(max(fair - len(free), 0)).index, showing}
    return sorted((post for post in wanted if post in chosen), key=lambda post: post != showing)


def _subjects(rows: pd.DataFrame) -> list[tuple[int, int]]:
    return list(zip(rows.post_id.tolist(), rows.implication_id.fillna(0).tolist(), strict=True))
