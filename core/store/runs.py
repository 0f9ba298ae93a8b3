"""Runs and their state. A job is a chain of runs that one process executes in order."""

import os
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from relook.core.dataset.questions import Question
from relook.core.errors import Cure
from relook.core.store import locks
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset, revision
from relook.core.store.workspace import Workspace

INTERRUPTED = (
    "It was interrupted before it finished. Start it again; training goes on from its checkpoint."
)


class Kind(StrEnum):
    INTAKE = "intake"  # importing uploaded files
    SCAN = "scan"  # queues from frozen encoders
    RANK = "rank"  # queues again, from the stored signals and the second opinions
    JUDGE = "judge"  # asking a language model for a second opinion
    MAP = "map"  # coordinates in the sentence encoder's space
    TRAIN = "train"  # queues again, with a cross-fitted fine-tuned model
    FOLD = "fold"  # one of a training's fits, for an idle worker to take
    MODEL = "model"  # one more fit, for the saved weights and the trained map
    TRIAL = "trial"  # an experiment's fit on the train split, scored on test posts


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
FITTING = (Kind.SCAN, Kind.TRAIN)  # which make signals
SCORING = (*FITTING, Kind.RANK)


@dataclass(frozen=True)
class Run:
    id: int
    dataset_id: int | None
    job_id: int
    kind: str
    status: str
    stage: str
    error: str
    worker: str
    settings: dict[str, Any]
    provenance: dict[str, Any] | None
    metrics: dict[str, Any] | None
    progress: float | None
    seconds_left: float | None
    cancel_requested: bool
    created_at: float
    started_at: float | None
    finished_at: float | None
    prefix: str = ""  # of the names of its results for one question

    def about(self, question: Question) -> Run | None:
        """As if it had worked on this question alone, or None if it did not work on it.

        A map is of no question, and so serves all. A run's own metrics and provenance are those of
        its first question, and the others' lie within its metrics.
        """
        keys = (self.provenance or {}).get("questions", [question.key])
        if question.key not in keys:
            return None
        if not (place := keys.index(question.key)):
            return self
        own = (self.metrics or {})["further_questions"][place - 1]
        provenance = (self.provenance or {}) | own["provenance"]
        return replace(self, metrics=own["metrics"], provenance=provenance, prefix=prefix_at(place))

    @property
    def notice(self) -> str:
        """About a fault that the run got over."""
        return (self.provenance or {}).get("notice", "")

    @property
    def is_unasked(self) -> bool:
        """A full scan that follows a quick one by itself, and gives way to all other work."""
        return "follows" in self.settings

    @property
    def is_cleared(self) -> bool:
        """Whether later runs have taken its place, and its results have been removed."""
        return (self.provenance or {}).get("cleared", False)

    @property
    def has_results(self) -> bool:
        return self.status == Status.DONE and not self.is_cleared

    @property
    def batches(self) -> tuple[int, ...]:
        """The ids of those that it worked on."""
        return tuple((self.provenance or {}).get("revision", [()])[0])

    @property
    def opinions(self) -> tuple[int, ...]:
        """The ids of the batches of second opinions that it weighed."""
        return tuple((self.provenance or {}).get("opinions", ()))

    @property
    def reads_context(self) -> bool:
        """Whether its models read a reply together with what came before it."""
        return (self.provenance or {}).get("reads_context", False)

    @property
    def device(self) -> str:
        """The name of the one that it works on, once that is known."""
        return (self.provenance or {}).get("device_name", "")


def prefix_at(place: int) -> str:
    return f"{place}/" if place else ""


def create_job(
    workspace: Workspace, dataset_id: int | None, steps: list[tuple[Kind, dict[str, Any]]]
) -> int:
    shared = {"dataset_id": dataset_id, "status": Status.QUEUED, "created_at": time.time()}
    with workspace.writing() as connection:
        insert = sa.insert(t.runs).values(shared).returning(t.runs.c.id)
        ids = [
            connection.execute(insert.values(kind=kind, settings=settings)).scalar_one()
            for kind, settings in steps
        ]
        connection.execute(sa.update(t.runs).where(t.runs.c.id.in_(ids)).values(job_id=ids[0]))
    return ids[0]


def attach(dataset: Dataset, job_id: int) -> None:
    _update(dataset.workspace, t.runs.c.job_id == job_id, dataset_id=dataset.id)


def everything(workspace: Workspace) -> list[Run]:
    return _select(workspace, sa.true())


def of_kind(workspace: Workspace, kind: Kind) -> list[Run]:
    return _select(workspace, t.runs.c.kind == kind)


def trials(workspace: Workspace, experiment: str) -> list[Run]:
    return [r for r in of_kind(workspace, Kind.TRIAL) if r.settings["experiment"] == experiment]


def of_job(workspace: Workspace, job_id: int) -> list[Run]:
    return _select(workspace, t.runs.c.job_id == job_id)


def of_dataset(dataset: Dataset) -> list[Run]:
    """Without folds, which users see as part of their training."""
    own = (t.runs.c.dataset_id == dataset.id) & (t.runs.c.kind != Kind.FOLD)
    return _select(dataset.workspace, own)


def folds(workspace: Workspace, *job_ids: int) -> list[Run]:
    """Those that the trainings in these jobs have queued."""
    return [run for run in of_kind(workspace, Kind.FOLD) if run.settings["training"] in job_ids]


def finished(dataset: Dataset, *kinds: Kind) -> list[Run]:
    """The published runs, less those that worked on a batch that is now undone."""
    live = set(revision(dataset).batches)
    return [run for run in published(dataset, *kinds) if live.issuperset(run.batches)]


def published(dataset: Dataset, *kinds: Kind) -> list[Run]:
    """Of these kinds and on the dataset's question, the most recently published last."""
    done = [run for run in of_dataset(dataset) if run.has_results and run.kind in kinds]
    own = filter(None, (run.about(dataset.question) for run in done))
    return sorted(own, key=lambda run: run.finished_at or 0)


def latest(dataset: Dataset, *kinds: Kind) -> Run | None:
    return next(reversed(finished(dataset, *kinds)), None)


def scoring_run(dataset: Dataset) -> Run | None:
    """The scan or training whose scores are on show."""
    return latest(dataset, *SCORING)


def unclaimed_jobs(workspace: Workspace) -> list[int]:
    waiting = _select(workspace, (t.runs.c.status == Status.QUEUED) & _unclaimed())
    return sorted({run.job_id for run in waiting})


def are_waiting_or_on(workspace: Workspace, dataset_id: int | None, besides: int = 0) -> bool:
    """Whether any job but this one waits for a worker, or is at work on the dataset."""
    r = t.runs.c
    others = r.status.in_(UNFINISHED) & (r.job_id != besides)
    rivals = _select(workspace, others & (_unclaimed() | (r.dataset_id == dataset_id)))
    return any(run.status in UNFINISHED for run in rivals)


def abandoned_jobs(workspace: Workspace) -> list[int]:
    """Those whose supervisor died before it could end them and clear up."""
    taken = _select(workspace, t.runs.c.status.in_(UNFINISHED))
    return sorted({run.job_id for run in taken if run.status == Status.FAILED})


@contextmanager
def claiming(workspace: Workspace, job_id: int) -> Iterator[bool]:
    """Take a job, unless another process has. Its lock shows that this process lives."""
    worker = f"{platform.node()}:{os.getpid()}"
    with locks.trying(workspace, f"job-{job_id}") as free:
        yield free and _update(workspace, _unfinished(job_id) & _unclaimed(), worker=worker)


def update(workspace: Workspace, run_id: int, **values: Any) -> None:
    """Change a run that has not ended."""
    _update(workspace, (t.runs.c.id == run_id) & t.runs.c.status.in_(UNFINISHED), **values)


def mark_cleared(workspace: Workspace, run: Run) -> None:
    _update(
        workspace, t.runs.c.id == run.id, provenance={**(run.provenance or {}), "cleared": True}
    )


def withdraw(workspace: Workspace, job_id: int) -> None:
    """Cancel a job, unless a process has taken it."""
    waiting = _unfinished(job_id) & _unclaimed()
    _update(workspace, waiting, status=Status.CANCELLED, finished_at=time.time())


def request_cancel(workspace: Workspace, job_id: int) -> None:
    withdraw(workspace, job_id)  # nobody watches the flag of a job that is still in the queue
    _update(workspace, _unfinished(job_id), cancel_requested=True)


def stop(
    workspace: Workspace, job_id: int, status: Status, error: str = "", cures: Sequence[Cure] = ()
) -> None:
    """End whichever of a job's runs have not finished."""
    for run in _stored(workspace, _unfinished(job_id)) if cures else ():
        update(
            workspace, run.id, provenance={**(run.provenance or {}), "cures": [*map(vars, cures)]}
        )
    _update(workspace, _unfinished(job_id), status=status, error=error, finished_at=time.time())


def _unfinished(job_id: int) -> sa.ColumnElement[bool]:
    return (t.runs.c.job_id == job_id) & t.runs.c.status.in_(UNFINISHED)


def _unclaimed() -> sa.ColumnElement[bool]:
    return t.runs.c.worker == ""


def _update(workspace: Workspace, which: sa.ColumnElement[bool], **values: Any) -> bool:
    with workspace.writing() as connection:
        return connection.execute(sa.update(t.runs).where(which).values(values)).rowcount > 0


def _select(workspace: Workspace, which: sa.ColumnElement[bool]) -> list[Run]:
    """A run whose supervisor has died reads as failed."""
    stored = _stored(workspace, which)
    taken = {run.job_id for run in stored if run.worker and run.status in UNFINISHED}
    if not (gone := {job for job in taken if not locks.is_held(workspace, f"job-{job}")}):
        return stored
    # Read again, because a supervisor also lets go when its job has just ended.
    return [
        replace(run, status=Status.FAILED, error=INTERRUPTED)
        if run.job_id in gone and run.status in UNFINISHED
        else run
        for run in _stored(workspace, which)
    ]


def _stored(workspace: Workspace, which: sa.ColumnElement[bool]) -> list[Run]:
    with workspace.reading() as connection:
        rows = connection.execute(sa.select(t.runs).where(which).order_by(t.runs.c.id))
        return [Run(**row._asdict()) for row in rows]
