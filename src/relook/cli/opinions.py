"""Commands for second opinions from the user's own models."""

from typing import Annotated

import typer

import relook
from relook.cli.terminal import (
    As,
    Background,
    Encoding,
    Files,
    Name,
    Out,
    Question,
    check_output,
    say,
    waiting_for_jobs,
    write,
)

app = typer.Typer()
commands = typer.Typer(help="Let your own models join the ranking.", no_args_is_help=True)
app.add_typer(commands, name="opinion")


@commands.command()
def add(
    dataset: Name,
    files: Files,
    name: Annotated[str, typer.Option(metavar="WHO", help="Whose opinion it is.")],
    question: Question = None,
    saw_labels: Annotated[
        bool, typer.Option("--saw-labels", help="It was trained on these labels.")
    ] = False,
    encoding: Encoding = None,
    background: Background = False,
) -> None:
    """Add a model's opinion as a batch, and rank the queues again.

    A file has id, and chance_of_LABEL columns or verdict. For implications it has id, implication
    and fits, from 0 to 1.
    """
    with waiting_for_jobs() as watch:
        report = relook.add_opinion(
            dataset,
            files,
            name,
            question=question,
            saw_labels=saw_labels,
            encoding=encoding,
            background=background,
            watch=watch,
        )
    say(report.details)
    for one in relook.list_opinions(dataset, question=question).query("name == @name").itertuples():
        say(f"On {one.about}: {one.effect}")
        if one.doubt:
            say(f"Has it seen these labels? {one.doubt} If it has, add it again with --saw-labels.")


@commands.command("list")
def list_(dataset: Name, question: Question = None) -> None:
    """List a dataset's second opinions as CSV, with what each adds."""
    write(relook.list_opinions(dataset, question=question))


@commands.command()
def show(
    dataset: Name,
    who: Annotated[str | None, typer.Argument(metavar="[WHO]", help="As --name.")] = None,
    name: Annotated[str | None, typer.Option(metavar="WHO", help="Default: the only one.")] = None,
    question: Question = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Is my model wrong, or the label? List the posts on which they differ."""
    check_output(out)
    comparison = relook.compare_opinion(dataset, name or who, question=question)
    write(comparison.posts, out, format)
    say(str(comparison))
