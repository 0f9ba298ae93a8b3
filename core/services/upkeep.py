"""Backups, and clearing away old runs."""

from pathlib import Path

from relook.core.errors import RelookError
from relook.core.exporting import outputs
from relook.core.services.users import User, for_leads
from relook.core.store import backups, datasets, removal
from relook.core.store.datasets import Dataset


@for_leads
def backup(user: User, folder: str | Path) -> None:
    """Copy the database and the trained models to a new folder, even while they are in use."""
    outputs.check(user.workspace, target := Path(folder).absolute())
    backups.back_up(user.workspace, target)


@for_leads
def restore(user: User, folder: str | Path) -> None:
    """Load a backup into this workspace, which must have no datasets."""
    backups.restore(user.workspace, Path(folder))


@for_leads
def prune(user: User, dataset: Dataset | None, keep: int) -> int:
    if keep < 1:
        raise RelookError("Keep at least one run of each kind, since the queues come from it.")
    chosen = [dataset] if dataset else datasets.all_datasets(user.workspace)
    old = [run for one in chosen for run in removal.outdated(one, keep)]
    removal.delete_runs(user.workspace, old)
    return len(old)
