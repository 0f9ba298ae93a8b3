"""Commands that describe and manage datasets."""

import json
from typing import Annotated

import typer

import relook
from relook.cli.terminal import Name, Question, emit, printable, say, write
from relook.core.choices import QuestionKind
from relook.core.errors import Cure, RelookError, counted

app = typer.Typer()


@app.command()
def batches(
    name: Name,
    undo: Annotated[int | None, typer.Option(metavar="N", help="Take this batch back.")] = None,
    redo: Annotated[int | None, typer.Option(metavar="N", help="Bring it in again.")] = None,
) -> None:
    """List a dataset's imports and rounds' answers as CSV, oldest first."""
    if undo is not None and redo is not None:
        raise RelookError("Give only one of --undo and --redo.")
    if undo is not None:
        say(relook.undo_batch(name, undo))
    if redo is not None:
        say(relook.redo_batch(name, redo))
    table = relook.batches(name)
    write(table if undo is redo is None else table.drop(columns="report"))


@app.command("list")
def list_() -> None:
    """List the datasets as CSV."""
    write(relook.list_datasets())


@app.command()
def rename(name: Name, new_name: str) -> None:
    """Give a dataset another name."""
    relook.rename(name, new_name)


@app.command()
def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    from relook.api.arguments import find, user
    from relook.core.services import datasets

    summary = relook.info(name)
    decided = sum(summary["decided"].values())
    held = f"{counted(summary['posts'], 'post')} and {counted(decided, 'decision')}"
    if not yes:
        typer.confirm(f"Delete {name!r}, with {held}?", abort=True, err=True)
    if warning := datasets.delete(user(), find(name)):
        say(warning)


@app.command()
def info(
    name: Name, question: Question = None, as_json: Annotated[bool, typer.Option("--json")] = False
) -> None:
    """Count a dataset's posts, votes, annotators, implications and labels."""
    summary = relook.info(name, question=question)
    if as_json:
        return emit(json.dumps(summary, ensure_ascii=False) + "\n")
    asked = summary.pop("questions")
    for key, value in summary.items():
        if isinstance(value, dict):
            shape = "{1:,} {0!r}" if key == "labels" else "{1:,} {0}"
            words = ", ".join(shape.format(*pair) for pair in value.items()) or "none"
        else:
            words = f"{value:,}"
        emit(printable(f"{key:<13} {words}\n"))
    kinds = [one["kind"] for one in asked.values()]
    if kinds != [QuestionKind.CHOICE]:
        words = ", ".join(f"{title!r} ({one['kind']})" for title, one in asked.items())
        emit(printable(f"{'questions':<13} {words}\n"))


@app.command()
def questions(
    name: Name,
    question: Question = None,
    kind: Annotated[QuestionKind | None, typer.Option(help="Change the question's kind.")] = None,
    scale: Annotated[
        str, typer.Option(metavar="LOW,...,HIGH", help="The order of labels that are no numbers.")
    ] = "",
) -> None:
    """List a dataset's questions as CSV, or change one's kind."""
    if kind or scale:
        order = scale.split(",") if scale else []
        say(relook.change_question(name, question, kind or QuestionKind.ORDERED, order))
    elif question:
        raise RelookError("Nothing was changed.", Cure("Say what it is to be", "kind", "KIND"))
    write(relook.questions(name))
