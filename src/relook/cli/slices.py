"""The command for slices."""

from typing import Annotated

import typer

import relook
from relook.cli.terminal import As, Name, Out, Question, say, write
from relook.core.errors import RelookError

app = typer.Typer()
BY_HELP = "topic, label, batch, term, confusion, a COLUMN of yours, or annotator:COLUMN."
TERM_HELP = 'Words, or "a phrase", as in a search. Repeatable. Default: those that decide a label.'


@app.command()
def slices(
    name: Name,
    by: Annotated[str, typer.Option(metavar="WHAT", help=BY_HELP)] = "topic",
    term: Annotated[list[str] | None, typer.Option(metavar="WORD", help=TERM_HELP)] = None,
    smallest_group: Annotated[
        int, typer.Option(metavar="N", help="Groups of fewer annotators are hidden.")
    ] = 5,
    question: Question = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write label, flag, confirmed and disagreement rates for each slice, with 95% intervals."""
    from relook.core.slices import choosing

    table = relook.slices(
        name, by, terms=term or (), smallest_group=smallest_group, question=question
    )
    write(table, out, format)
    if hidden := table.attrs.get("hidden"):
        say(str(RelookError(choosing.hidden_words(hidden, smallest_group), choosing.SHOW_SMALLER)))
    if by == choosing.TERM and table.empty:
        say("No word nearly decides a label by itself. Name your own with --term WORD.")
    if by == choosing.BATCH:
        say_odd_batches(name)


def say_odd_batches(name: str) -> None:
    from relook.api.arguments import find, user
    from relook.core.services import slices

    for part in find(name).each_part():
        for warning in slices.batch_warnings(user(), part):
            say(warning)
