"""Commands that start and stop jobs."""

from typing import Annotated

import typer

import relook
from relook.cli.slices import say_odd_batches
from relook.cli.terminal import (
    Background,
    Name,
    Paraphrases,
    Question,
    say,
    waiting_for_jobs,
    write,
)
from relook.core.choices import Anchor, Depth, Method, RecipeName
from relook.core.errors import counted

app = typer.Typer()
Encoder = Annotated[
    str | None, typer.Option(metavar="MODEL", help="A Hugging Face name or a model's folder.")
]


@app.command()
def scan(
    name: Name,
    depth: Annotated[Depth, typer.Option(help="full adds larger frozen models.")] = Depth.QUICK,
    encoder: Encoder = None,
    seed: int = 0,
    background: Background = False,
) -> None:
    """Cluster the posts, rank the queues and lay out the map."""
    _start("scan", name, background, depth=depth, encoder=encoder, seed=seed)


@app.command()
def train(
    context: typer.Context,
    name: Name,
    method: Method = Method.SHAREDCON,
    question: Question = None,
    recipe: Annotated[
        RecipeName, typer.Option(help="paper uses the paper's own settings, and is far slower.")
    ] = RecipeName.DEFAULT,
    encoder: Encoder = None,
    sentence_encoder: Encoder = None,
    epochs: Annotated[int | None, typer.Option(help="Default: 2 to 6, by size.")] = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    temperature: Annotated[float | None, typer.Option(help="The papers' τ.")] = None,
    ce_weight: Annotated[float | None, typer.Option(help="The papers' λ.")] = None,
    clusters: Annotated[int | None, typer.Option(help="SharedCon's K, for each label.")] = None,
    anchor: Anchor | None = None,
    paraphrases: Paraphrases = None,
    borrow: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="For infonce: neighbours from this dataset too."),
    ] = None,
    seed: int = 0,
    background: Background = False,
) -> None:
    """Fine-tune a model, re-rank the queues with it and map its space.

    After an interruption, the same command goes on from the last checkpoint.
    """
    settings = {key: v for key, v in context.params.items() if key not in ("name", "background")}
    settings["borrow"] = borrow or ()
    _start("train", name, background, **settings)


@app.command()
def runs(name: Name) -> None:
    """List a dataset's runs as CSV."""
    from relook.core.review.log import in_utc

    table = relook.runs(name).drop(columns=["settings", "provenance", "metrics"])
    write(table.assign(**{n: in_utc(table[n]) for n in ("started_at", "finished_at")}))


@app.command()
def cancel(job: Annotated[int, typer.Argument(help="A job_id from `relook runs`.")]) -> None:
    """Stop a job that is waiting or running."""
    relook.cancel(job)


def _start(function: str, name: str, background: bool, **settings: object) -> None:
    """The API's function goes by name, since looking it up loads the libraries."""
    if background:
        job_id = getattr(relook, function)(name, background=True, **settings)
        return say(f"Job {job_id} is queued. `relook serve` or `relook worker` will run it.")
    with waiting_for_jobs() as watch:
        job_id = getattr(relook, function)(name, watch=watch, **settings)
    from relook.jobs import wording

    scoring = relook.runs(name).query(f"job_id == {job_id} and kind in ('scan', 'train')")
    say(wording.reading(scoring.provenance.iloc[-1]))
    _say_flags(name)
    say_odd_batches(name)
    say("Review them with `relook serve`, or list them with `relook queue`.")


def _say_flags(name: str) -> None:
    from relook.api.arguments import find, user
    from relook.core.services import reviewing

    dataset = find(name)
    has_several = len(dataset.parts) > 1
    noun = "flagged post" if has_several else "open flag"
    for queue, review in reviewing.reviews(user(), dataset.each_part()).items():
        say(f"{queue}: {counted(review.progress.waiting, noun)}")
    if not has_several:
        return say(str(relook.forecast(name)))
    for part in dataset.each_part():
        if errors := reviewing.reviews(user(), [part]).get("errors"):
            say(
                f"  {part.question.title}: {counted(errors.progress.waiting, 'likely wrong label')}"
            )
