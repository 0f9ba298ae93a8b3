"""What is kept for each reviewer: their preferences, and the posts that are dealt to them."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

import pandas as pd
import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import among, fetch, insert
from relook.core.store.workspace import Workspace

LEASE_SECONDS = 180


@dataclass(frozen=True)
class Preferences:
    blur: bool = False
    masked_words: str = ""  # separated by commas or lines
    break_minutes: int = 30  # 0 for no reminder


def preferences(workspace: Workspace, reviewer: str) -> Preferences | None:
    """None for somebody who has never been here."""
    with workspace.reading() as connection:
        stored = connection.scalar(sa.select(t.reviewers.c.preferences).filter_by(name=reviewer))
    return stored and Preferences(**stored)


def save_preferences(workspace: Workspace, reviewer: str, chosen: Preferences) -> None:
    with workspace.writing() as connection:
        connection.execute(t.reviewers.delete().filter_by(name=reviewer))
        connection.execute(t.reviewers.insert(), {"name": reviewer, "preferences": asdict(chosen)})


def lease(
    dataset: Dataset, reviewer: str, choose: Callable[[pd.DataFrame], list[int]]
) -> list[int]:
    """Replace the reviewer's posts with those chosen in view of others' reviewer and place."""
    c, now = t.leases.c, time.time()
    here, void = c.dataset_id == dataset.id, (c.reviewer == reviewer) | (c.expires_at < now)
    with dataset.workspace.writing() as connection:
        others = fetch(connection, sa.select(c.post_id, c.reviewer, c.place).where(here, ~void))
        post_ids = choose(others.set_index("post_id"))
        connection.execute(t.leases.delete().where(here, void | among(c.post_id, post_ids)))
        rows = pd.DataFrame({"post_id": post_ids, "place": range(len(post_ids))})
        rows = rows.assign(dataset_id=dataset.id, reviewer=reviewer, expires_at=now + LEASE_SECONDS)
        insert(connection, t.leases, rows)
    return post_ids
