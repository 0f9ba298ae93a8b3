"""Folders that hold posts while a command works, and finding those that a killed one left."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from relook.core.store import locks
from relook.core.store.workspace import Workspace

POSTS, CHANCES = "posts.json", "outputs.npy"


@contextmanager
def for_predicting(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """A path for the posts, and one for the model's answer."""
    with (
        tempfile.TemporaryDirectory(prefix="tmp", dir=workspace.home) as folder,
        locks.holding(workspace, Path(folder).name),
    ):
        yield Path(folder, POSTS), Path(folder, CHANCES)


@contextmanager
def for_backup(workspace: Workspace, parent: Path) -> Iterator[Path]:
    """It can lie anywhere, so the workspace notes where. Hold the lock on models meanwhile."""
    folder = backup_folder(workspace, parent)
    try:
        _remove_unfinished_backup(workspace)
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):  # a workspace on a full disk can still be backed up
            _backup_note(workspace).write_bytes(bytes(parent))
        folder.mkdir(mode=0o700, parents=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _remove_unfinished_backup(workspace)


def remove_abandoned(workspace: Workspace) -> None:
    """Hold the lock on models meanwhile, which shows that no backup is being made or restored."""
    _remove_unfinished_backup(workspace)
    for parent in (workspace.home, *workspace.home.iterdir()):
        shutil.rmtree(backup_folder(workspace, parent), ignore_errors=True)
    for folder in [posts.parent for posts in workspace.home.glob(f"tmp{'?' * 8}/{POSTS}")]:
        ours = {file.name for file in folder.glob("*")} <= {POSTS, CHANCES}
        if ours and not locks.is_held(workspace, folder.name):
            shutil.rmtree(folder, ignore_errors=True)


def _remove_unfinished_backup(workspace: Workspace) -> None:
    with suppress(OSError):
        parent = Path(os.fsdecode(_backup_note(workspace).read_bytes()))
        shutil.rmtree(backup_folder(workspace, parent), ignore_errors=True)
        _backup_note(workspace).unlink()


def backup_folder(workspace: Workspace, parent: Path) -> Path:
    return parent / f"unfinished-backup-{workspace.token}"


def _backup_note(workspace: Workspace) -> Path:
    return workspace.files / "backup-in-progress"
