"""The guideline's rules. Each is for one topic, and may have posts as its examples."""

import time
from collections.abc import Sequence

import pandas as pd
import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import datasets, guidelines
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.frames import fetch

LONGEST, MOST_EXAMPLES = 1_000, 6
r = t.rules.c


def read(dataset: Dataset) -> pd.DataFrame:
    """By id, oldest first: topic, text, examples (post_ids), author and created_at."""
    query = sa.select(t.rules).filter_by(dataset_id=dataset.id).order_by(r.id)
    with dataset.workspace.reading() as connection:
        return fetch(connection, query).set_index("id").drop(columns="dataset_id")


def whole_guideline(dataset: Dataset) -> str:
    """Without the rules' examples, whose labels neither a judge nor an annotator may see."""
    return "\n\n".join(filter(None, [datasets.guideline(dataset), *read(dataset).text]))


def add(dataset: Dataset, topic: int, text: str, examples: Sequence[int], author: str) -> int:
    """Returns its id. The same rule again only takes the new examples."""
    if not 0 < len(text := guidelines.tidy(text)) <= LONGEST:
        raise RelookError(f"A rule needs from 1 to {LONGEST:,} characters.")
    if len(post_ids := [*dict.fromkeys(map(int, examples))]) > MOST_EXAMPLES:
        raise RelookError(f"A rule can have {MOST_EXAMPLES} examples. Choose fewer.")
    rule = {"dataset_id": dataset.id, "topic": int(topic), "text": text}
    with dataset.workspace.writing() as connection:
        same = t.rules.update().filter_by(**rule).values(examples=post_ids).returning(r.id)
        new = t.rules.insert().values(
            **rule, examples=post_ids, author=author, created_at=time.time()
        )
        return connection.scalar(same) or connection.execute(new.returning(r.id)).scalar_one()


def remove(dataset: Dataset, rule: int) -> None:
    deletion = t.rules.delete().filter_by(dataset_id=dataset.id, id=int(rule))
    with dataset.workspace.writing() as connection:
        if not connection.execute(deletion).rowcount:
            raise RelookError(f"{dataset.name!r} has no rule {rule}.")
