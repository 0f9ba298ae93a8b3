"""What each second opinion says of the posts under review."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from relook.core.dataset.opinion import Opinion, Subject
from relook.core.dataset.snapshot import Snapshot
from relook.core.signals.verdicts import verdicts
from relook.core.store import opinions
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


class Said(NamedTuple):
    name: str
    label: str  # its likeliest; empty for an implication
    chance: float  # of that label, or that the implication fits
    reason: str
    counts: bool  # in the ranking that is on show


def figures_of(run: Run | None, opinion: Opinion) -> dict[str, Any]:
    """What the run stored about the opinion. Empty if it never met it."""
    stored = (run.metrics or {}).get("opinions", []) if run else []
    own = (one for one in stored if (one["name"], one["subject"]) == opinion.identity)
    return next(own, {})


def is_found_out(figures: dict[str, Any]) -> bool:
    """Whether the run took the opinion to have seen all labels, though nobody said so."""
    return figures.get("doubt", {}).get("is_sure", False)


def what_was_said(
    dataset: Dataset, run: Run | None, snapshot: Snapshot, post_ids: Collection[int]
) -> dict[tuple[int, int], list[Said]]:
    """By post_id and implication_id, which is 0 for the label."""
    said, wordings = defaultdict(list), snapshot.implications.text
    for opinion in opinions.read(dataset, opinions.live(dataset)):
        rows, figures = opinion.rows[opinion.rows.post_id.isin(post_ids)], figures_of(run, opinion)
        counts = bool(figures) and not figures["unused_as"]
        if opinion.subject == Subject.IMPLICATIONS:
            for row in rows[rows.wording == rows.implication_id.map(wordings)].itertuples():
                own = Said(opinion.name, "", row.fits, row.reason, counts)
                said[row.post_id, row.implication_id].append(own)
            continue
        rows = rows[rows.post_id.isin(snapshot.posts.index)]
        chances = opinion.chances(pd.Index(rows.post_id), snapshot.labels)
        for row, shares in zip(rows.itertuples(), chances, strict=True):
            if not np.isfinite(shares).any():  # its labels have been undone
                continue
            verdict = verdicts(shares[None], snapshot.values)[0]
            is_test = snapshot.posts.split[row.post_id] == "test"
            is_open = is_test or not (row.saw_label or is_found_out(figures))
            own = Said(
                opinion.name,
                snapshot.labels[verdict],
                shares[verdict],
                row.reason,
                counts and is_open,
            )
            said[row.post_id, 0].append(own)
    return said
