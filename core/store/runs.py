"""Runs and their state. A job is a chain of runs that one process executes in order."""

import time
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from relook.core.store import tables as t
from relook.core.store.datasets import Dataset
from relook.core.store.workspace import Workspace

SILENCE_SECONDS = 30
INTERRUPTED = (
    "It was interrupted before it finished. Start it again; training goes on from its checkpoint."
)


class Kind(StrEnum):
    INTAKE = "intake"  # importing uploaded files
    SCAN = "scan"  # queues from frozen encoders
    MAP = "map"  # coordinates in the sentence encoder's space
    TRAIN = "train"  # queues again, with a cross-fitted fine-tuned model
    MODEL = "model"  # one more fit, for the saved weights and the trained map
    TRIAL = "trial"  # an experiment's fit on the train split, scored on test posts


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
SCORING = (Kind.SCAN, Kind.TRAIN)


@dataclass(frozen=True)
class Run:
    id: int
    dataset_id: int | None
    job_id: int
    kind: str
    status: str
    stage: str
    error: str
    settings: dict[str, Any]
    provenance: dict[str, Any] | None
    metrics: dict[str, Any] | None
    progress: float | None
    seconds_left: float | None
    cancel_requested: bool
    created_at: float
    started_at: float | None
    heartbeat_at: float | None
    finished_at: float | None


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


def of_kind(workspace: Workspace, kind: Kind) -> list[Run]:
    return _select(workspace, t.runs.c.kind == kind)


def trials(workspace: Workspace, experiment: str) -> list[Run]:
    return [r for r in of_kind(workspace, Kind.TRIAL) if r.settings["experiment"] == experiment]


def of_job(workspace: Workspace, job_id: int) -> list[Run]:
    return _select(workspace, t.runs.c.job_id == job_id)


def of_dataset(dataset: Dataset) -> list[Run]:
    return _select(dataset.workspace, t.runs.c.dataset_id == dataset.id)


def finished(dataset: Dataset, *kinds: Kind) -> list[Run]:
    """The published runs of these kinds, the most recently published last."""
    done = [run for run in of_dataset(dataset) if run.status == Status.DONE and run.kind in kinds]
    return sorted(done, key=lambda run: run.finished_at or 0)


def latest(dataset: Dataset, *kinds: Kind) -> Run | None:
    return next(reversed(finished(dataset, *kinds)), None)


def unclaimed_jobs(workspace: Workspace) -> list[int]:
    waiting = _select(workspace, (t.runs.c.status == Status.QUEUED) & _unclaimed())
    return sorted({run.job_id for run in waiting})


def claim(workspace: Workspace, job_id: int) -> bool:
    """Take a job, unless another process has."""
    return _update(workspace, _unfinished(job_id) & _unclaimed(), heartbeat_at=time.time())


def beat(workspace: Workspace, job_id: int) -> None:
    # A very large import can hold the write lock for longer than a writer waits.
    with suppress(sa.exc.OperationalError):
        _update(workspace, _unfinished(job_id), heartbeat_at=time.time())


def update(workspace: Workspace, run_id: int, **values: Any) -> None:
    """Change a run that has not ended."""
    _update(workspace, (t.runs.c.id == run_id) & t.runs.c.status.in_(UNFINISHED), **values)


def request_cancel(workspace: Workspace, job_id: int) -> None:
    # Nobody watches the flag of a job that is still in the queue, so that one ends here.
    waiting = _unfinished(job_id) & _unclaimed()
    _update(workspace, waiting, status=Status.CANCELLED, finished_at=time.time())
    _update(workspace, _unfinished(job_id), cancel_requested=True)


def stop(workspace: Workspace, job_id: int, status: Status, error: str = "") -> None:
    """End whichever of a job's runs have not finished."""
    _update(workspace, _unfinished(job_id), status=status, error=error, finished_at=time.time())


def _unfinished(job_id: int) -> sa.ColumnElement[bool]:
    return (t.runs.c.job_id == job_id) & t.runs.c.status.in_(UNFINISHED)


def _unclaimed() -> sa.ColumnElement[bool]:
    return t.runs.c.heartbeat_at.is_(None)


def _update(workspace: Workspace, which: sa.ColumnElement[bool], **values: Any) -> bool:
    with workspace.writing() as connection:
        return connection.execute(sa.update(t.runs).where(which).values(values)).rowcount > 0


def _select(workspace: Workspace, which: sa.ColumnElement[bool]) -> list[Run]:
    with workspace.reading() as connection:
        rows = connection.execute(sa.select(t.runs).where(which).order_by(t.runs.c.id)).all()
    return [Run(**row._asdict() | _silence(row)) for row in rows]


def _silence(row: sa.Row) -> dict[str, Any]:
    # Judged on reading and never stored, so a job that slept with its laptop comes back.
    silent = row.heartbeat_at and time.time() - row.heartbeat_at > SILENCE_SECONDS
    lost = silent and row.status in UNFINISHED
    return {"status": Status.FAILED, "error": INTERRUPTED} if lost else {}
