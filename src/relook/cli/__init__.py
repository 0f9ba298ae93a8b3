"""The command line. Data goes to stdout; progress and messages go to stderr."""

import atexit
import gc
import sys
from importlib.metadata import version
from typing import Annotated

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


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"relook {version('relook')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # The libraries make many objects as they load, and none of them is garbage, even at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with full_disk_explained():
            app()
    except RelookError as error:
        say(f"Error: {error}")
        sys.exit(1)
