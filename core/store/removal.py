"""Deleting a dataset, and everything that was made from its posts."""

import shutil

import sqlalchemy as sa

from relook.core.errors import RelookError
from relook.core.store import embeddings, runs
from relook.core.store import tables as t
from relook.core.store.datasets import Dataset


def delete(dataset: Dataset) -> None:
    workspace, history = dataset.workspace, runs.of_dataset(dataset)
    if busy := [run.job_id for run in history if run.status in runs.UNFINISHED]:
        raise RelookError(
            f"Job {busy[0]} on {dataset.name!r} has not finished. Wait for it or cancel it first."
        )
    with workspace.writing() as connection:
        # Otherwise the posts would linger in the file's free pages.
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
        connection.execute(sa.delete(t.datasets).filter_by(id=dataset.id))
        embeddings.forget_unused(connection)
    for run in history:
        shutil.rmtree(workspace.model_folder(run.id), ignore_errors=True)
        workspace.log_file(run.id).unlink(missing_ok=True)
