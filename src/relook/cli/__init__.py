"""The command line. Data goes to stdout; progress and messages go to stderr."""

import sys

import typer

from relook.cli import (
    data,
    experiments,
    importing,
    jobs,
    judge,
    opinions,
    results,
    rounds,
    serving,
    slices,
    topics,
    upkeep,
)
from relook.cli.terminal import say
from relook.core.errors import RelookError, full_disk_explained

app = typer.Typer(
    help="Find wrong labels, disagreement and bad implications in subjective text datasets.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (
    serving,
    importing,
    data,
    jobs,
    results,
    topics,
    slices,
    opinions,
    judge,
    rounds,
    experiments,
    upkeep,
):
    app.add_typer(commands.app)


def main() -> None:
    try:
        with full_disk_explained():
            app()
    except RelookError as error:
        say(f"Error: {error}")
        sys.exit(1)
