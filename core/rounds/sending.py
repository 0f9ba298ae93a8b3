"""Saving a round's files."""

from pathlib import Path

from relook.core.errors import RelookError
from relook.core.exporting import outputs
from relook.core.rounds.writers import Files
from relook.core.store.workspace import Workspace


def save(workspace: Workspace, files: Files, out: Path) -> list[Path]:
    """The first goes to `out`, and the others beside it. None replaces a file."""
    paths = [out, *(out.with_name(out.stem + ending) for ending in list(files)[1:])]
    if out.is_dir():
        raise RelookError(f"{out} is a folder. Name a file in it.")
    for path in paths:
        outputs.check(workspace, path)
    if taken := [path for path in paths if path.exists() and path.stat().st_size]:
        raise RelookError(f"{taken[0]} exists, and may hold answers. Choose another name.")
    try:
        for path, content in zip(paths, files.values(), strict=True):
            outputs.save(workspace, content, path)
    except RelookError:
        for path in filter(Path.is_file, paths):
            path.unlink()  # or the next try would take it for answers
        raise
    return paths
