"""Backups, and clearing away old runs."""

from pathlib import Path

from relook.api.arguments import find
from relook.core.errors import RelookError
from relook.core.exporting import outputs
from relook.core.store import backups, datasets, removal, runs
from relook.core.store.workspace import open_workspace
from relook.jobs import supervisor


def backup(folder: str | Path) -> None:
    """Copy the database and the trained models to a new folder, even while they are in use."""
    workspace, target = open_workspace(), Path(folder).absolute()
    outputs.check(workspace, target)
    backups.back_up(workspace, target)


def restore(folder: str | Path) -> None:
    """Load a backup into this workspace, which must have no datasets."""
    backups.restore(open_workspace(), Path(folder))


def prune(dataset: str | None = None, *, keep: int = 1) -> int:
    """Remove old runs and their models, from one dataset or all. Returns how many runs went.

    The last `keep` of each kind, depth and method stay. Decisions and experiments are untouched.
    """
    if keep < 1:
        raise RelookError("Keep at least one run of each kind, since the queues come from it.")
    workspace = open_workspace()
    chosen = datasets.all_datasets(workspace) if dataset is None else [find(dataset)]
    old = [run for one in chosen for run in removal.outdated(runs.of_dataset(one), keep)]
    removal.delete_runs(workspace, old)
    supervisor.clear_up_abandoned(workspace)
    return len(old)
