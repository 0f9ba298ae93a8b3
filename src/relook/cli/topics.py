"""Commands for topics and their rules."""

from typing import Annotated

import typer

import relook
from relook.cli.terminal import As, Name, Out, Question, say, write
from relook.core.errors import RelookError

app = typer.Typer()


@app.command()
def topics(
    name: Name,
    pairs: Annotated[
        int | None,
        typer.Option(metavar="TOPIC", help="Its near-alike posts with different labels."),
    ] = None,
    question: Question = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write one row a topic, with its labels and how contested it is."""
    if pairs is None:
        return write(relook.topics(name, question=question), out, format)
    write(relook.topic_pairs(name, pairs, question=question), out, format)


@app.command()
def rules(
    name: Name,
    add: Annotated[str | None, typer.Option(metavar="TEXT", help="A new rule.")] = None,
    topic: Annotated[int | None, typer.Option(metavar="N", help="That it is for.")] = None,
    example: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A post that shows it. Repeatable.")
    ] = None,
    remove: Annotated[int | None, typer.Option(metavar="RULE")] = None,
) -> None:
    """List the guideline's rules as CSV, or add or remove one."""
    if (add is None) != (topic is None) or (example and add is None) or (add and remove):
        raise RelookError(
            "Give either --add TEXT with --topic N and any examples, or --remove RULE."
        )
    if add is not None and topic is not None:
        say(f"That is rule {relook.add_rule(name, topic, add, example or ())}.")
    if remove is not None:
        relook.remove_rule(name, remove)
    write(relook.rules(name))
