"""Files and rows that could quote a dataset after it is deleted, though no run of it names them."""

import os
import shutil
from contextlib import suppress

from relook.core.store import locks, runs, scratch, unfinished
from relook.core.store.runs import Run
from relook.core.store.workspace import Workspace


def remove(workspace: Workspace, readers: list[Run]) -> None:
    """`readers` are the runs that have read it. Hold the lock on models meanwhile."""
    scratch.remove_abandoned(workspace)
    unfinished.remove_abandoned(workspace)
    with locks.holding(workspace, locks.UPLOADS):
        # Listed before the runs are, so that a job that starts in between keeps its own.
        folders = [
            folder
            for kind in ("uploads", "checkpoints", "models")
            for folder in (workspace.files / kind).glob("*")
        ]
        logs = list(workspace.log_file("").parent.glob("*.log"))
        history = runs.everything(workspace)
    reader_ids = {run.id for run in readers}
    others = [run for run in history if run.id not in reader_ids]
    uploads = [r.settings.get("upload") for r in others if r.status in runs.UNFINISHED]
    wanted = {workspace.upload_folder(name) for name in uploads if name}
    wanted |= {workspace.checkpoint_folder(run.dataset_id, run.settings) for run in others}
    wanted |= {workspace.model_folder(run.id) for run in history}
    for folder in set(folders) - wanted:
        shutil.rmtree(folder, ignore_errors=True)

    unrelated = {str(run.job_id) for run in others} - {str(run.job_id) for run in readers}
    for log in logs:
        owner = log.stem.partition("-")[0]  # what follows is a port, or a part of the job
        with suppress(FileNotFoundError):
            if owner in ("dashboard", "predict"):
                os.truncate(log, 0)  # which serve every dataset, and may be open
            elif owner.isdigit() and owner not in unrelated:
                log.unlink()
