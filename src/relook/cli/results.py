"""Commands that write results out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import relook
from relook.cli.terminal import (
    As,
    Encoding,
    Files,
    Name,
    Out,
    Question,
    check_output,
    emit,
    say,
    write,
)
from relook.core.choices import CONTRADICTIONS, QUEUES, Export

app = typer.Typer()
Queue = StrEnum("Queue", [*QUEUES, CONTRADICTIONS])  # type: ignore[misc]
ModelRun = Annotated[
    int | None, typer.Option(metavar="ID", help="The run that made the model. Default: the latest.")
]


@app.command()
def scores(
    name: Name,
    space: Annotated[
        str | None, typer.Option(metavar="METHOD", help="Give x and y on this trained model's map.")
    ] = None,
    question: Question = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write one row a post, with its scores, cluster and coordinates."""
    write(relook.scores(name, space=space, question=question), out, format)


@app.command()
def queue(
    name: Name,
    queue: Queue,
    question: Question = None,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Default: all flagged items.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="Only errors that have this label.")] = None,
    suggested_label: Annotated[
        str | None, typer.Option(help="Only errors that should have this label.")
    ] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write the items that nobody has settled, in the order of review."""
    items = relook.queue(
        name, str(queue), top, question=question, label=label, suggested_label=suggested_label
    )
    write(items, out, format)


@app.command()
def search(
    name: Name,
    words: Annotated[str, typer.Argument(help='Words that must all be there, or "a phrase".')] = "",
    question: Question = None,
    like: Annotated[str | None, typer.Option(metavar="ID", help="Posts like this one.")] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write the posts that have some words, or that are most like one post."""
    write(relook.search(name, words, like=like, question=question), out, format)


@app.command()
def clusters(name: Name, question: Question = None, out: Out = None, format: As = None) -> None:
    """Write one row a cluster, with its anchor, its terms and how contested it is."""
    write(relook.clusters(name, question=question), out, format)


@app.command()
def history(
    name: Name,
    id: Annotated[str | None, typer.Argument(help="A post. Default: all.")] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write who decided what and when."""
    write(relook.history(name, id), out, format)


@app.command()
def forecast(
    name: Name,
    question: Question = None,
    reviews: Annotated[int, typer.Option(min=1, metavar="N")] = 100,
) -> None:
    """Say about how many labels are wrong, and how many the next N reviews will find."""
    emit(f"{relook.forecast(name, reviews, question=question)}\n")


@app.command()
def export(
    name: Name,
    what: Annotated[Export, typer.Argument()] = Export.DATASET,
    question: Annotated[str | None, typer.Option(metavar="Q", help="Default: all.")] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write the corrected dataset, the posts sent for relabelling, the votes or the decisions."""
    write(relook.export(name, what, question=question), out, format)


@app.command()
def predict(
    name: Name,
    files: Files,
    text: Annotated[str | None, typer.Option(metavar="COL", help="The post.")] = None,
    id: Annotated[str | None, typer.Option(metavar="COL", help="The post's id.")] = None,
    context: Annotated[str | None, typer.Option(metavar="COL", help="What came before.")] = None,
    encoding: Encoding = None,
    run: ModelRun = None,
    question: Question = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Score the posts of some files with the dataset's trained model."""
    check_output(out, files)
    columns = {"text": text, "id": id, "context": context, "encoding": encoding}
    write(relook.predict(name, files, run=run, question=question, **columns), out, format)


@app.command()
def save_model(name: Name, folder: Path, run: ModelRun = None, question: Question = None) -> None:
    """Copy the dataset's trained model to a folder that plain transformers loads."""
    relook.save_model(name, folder, run=run, question=question)
    say(f"Saved. Load it with transformers.pipeline('text-classification', {str(folder)!r}).")
