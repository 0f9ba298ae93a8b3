"""Commands that look after a workspace."""

from pathlib import Path
from typing import Annotated

import typer

import relook
from relook.cli.terminal import say
from relook.core.errors import counted

app = typer.Typer()


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy the database and the trained models, even while they are in use."""
    relook.backup(folder)
    say(f"Backed up to {folder}. `relook restore` loads it into an empty workspace.")


@app.command()
def restore(folder: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Load a backup into this workspace, which must have no datasets."""
    relook.restore(folder)
    say(f"Restored {counted(len(relook.list_datasets()), 'dataset')}.")


@app.command()
def prune(
    name: Annotated[str | None, typer.Argument(help="A dataset. Default: all.")] = None,
    keep: Annotated[
        int, typer.Option(min=1, metavar="N", help="Of each kind, depth and method.")
    ] = 1,
) -> None:
    """Remove old runs and their models. Decisions and experiments stay."""
    say(f"Removed {counted(relook.prune(name, keep=keep), 'run')}.")
