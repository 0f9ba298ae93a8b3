"""What a trial's model guessed for each held-out post. Scores are worked out on reading."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.frames import among
from relook.core.store.runs import Status
from relook.core.store.workspace import Workspace

ARRAYS = {"post_ids": "<i8", "truth": "<i2", "guess": "<i2"}


@dataclass(frozen=True)
class Evaluation:
    run_id: int
    dataset_id: int
    task: str
    labels: list[str]
    dev_macro_f1: float
    details: str
    post_ids: np.ndarray
    truth: np.ndarray  # places in `labels`
    guess: np.ndarray

    @property
    def question(self) -> tuple[list[str], bytes, bytes]:
        return self.labels, self.post_ids.tobytes(), self.truth.tobytes()


def rows(evaluations: list[Evaluation]) -> pd.DataFrame:
    return pd.DataFrame(
        vars(one) | {name: vars(one)[name].astype(kind).tobytes() for name, kind in ARRAYS.items()}
        for one in evaluations
    )


def of_runs(workspace: Workspace, run_ids: Collection[int]) -> list[Evaluation]:
    e = t.evaluations.c
    query = sa.select(t.evaluations).join(t.runs, t.runs.c.id == e.run_id).order_by(e.run_id)
    query = query.where(among(e.run_id, run_ids), t.runs.c.status == Status.DONE)
    with workspace.reading() as connection:
        stored = [row._asdict() for row in connection.execute(query)]
    for row in stored:
        row.update({name: np.frombuffer(row[name], kind) for name, kind in ARRAYS.items()})
    return [Evaluation(**row) for row in stored]
