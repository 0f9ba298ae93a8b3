"""Commands that run experiments and show their results."""

from typing import Annotated, Any

import typer

import relook
from relook.cli.terminal import (
    As,
    Background,
    Out,
    Paraphrases,
    Question,
    say,
    waiting_for_jobs,
    write,
)
from relook.core.choices import Results
from relook.core.contrastive.settings import SETTINGS, comma_separated
from relook.core.errors import counted

app = typer.Typer(
    name="experiment", help="Compare methods and settings on test posts.", no_args_is_help=True
)
Name = Annotated[str, typer.Argument(metavar="EXPERIMENT")]


def _datasets(meaning: str) -> Any:
    return typer.Option(metavar="NAME", help=f"{meaning} Repeatable.")


def _values(meaning: str) -> Any:
    return typer.Option(metavar="A,B", help=meaning)


@app.command()
def run(
    context: typer.Context,
    name: Name,
    dataset: Annotated[list[str], _datasets("A dataset to train on.")],
    method: Annotated[
        str, _values("Of ce, augcon, impcon, sharedcon, infonce and direct.")
    ] = "ce,sharedcon",
    question: Question = None,
    test_on: Annotated[list[str] | None, _datasets("Another dataset to test on.")] = None,
    borrow: Annotated[list[str] | None, _datasets("Neighbours for the General model.")] = None,
    map: Annotated[
        list[str] | None, typer.Option(metavar="FROM=TO", help="Rename a label in every dataset.")
    ] = None,
    recipe: Annotated[str, _values("default, or paper for the papers' own settings.")] = "",
    encoder: Annotated[str, _values("The model to fine-tune: a hub name or a folder.")] = "",
    sentence_encoder: Annotated[str, _values("The model for clusters and synonyms.")] = "",
    learning_rate: Annotated[str, _values("AdamW's learning rate.")] = "",
    temperature: Annotated[str, _values("The papers' τ.")] = "",
    ce_weight: Annotated[str, _values("The papers' λ.")] = "",
    clusters: Annotated[str, _values("SharedCon's K, for each label.")] = "",
    anchor: Annotated[str, _values("Of centroid, cp-3, cp-5 and random.")] = "",
    epochs: Annotated[str, _values("The best on dev is kept.")] = "",
    batch_size: Annotated[str, _values("Posts in a step.")] = "",
    paraphrases: Paraphrases = None,
    seed: Annotated[str, _values("Each configuration runs once with each.")] = "0",
    search: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Let Optuna pick N configurations. Unless you give values for them, it searches "
            "the learning rate, τ, λ and K.",
        ),
    ] = None,
    background: Background = False,
) -> None:
    """Train every combination of the values given, each as a job, and score it on test posts.

    Run again, it adds to the experiment, skips finished trials and resumes interrupted ones.
    """
    from relook.core.dataset.labels import parse_rules
    from relook.core.experiments.results import left_out

    listed = {"method", *SETTINGS} - {"paraphrases"}  # a column's name may hold a comma
    values: dict[str, Any] = {key: comma_separated(context.params[key]) for key in sorted(listed)}
    with waiting_for_jobs() as watch:
        jobs = relook.run_experiment(
            name,
            dataset,
            question=question,
            test_on=test_on or (),
            borrow=borrow or (),
            mapping=parse_rules(map or []),
            paraphrases=paraphrases,
            search=search,
            background=background,
            watch=watch,
            **values,
        )
    if background:
        return say(f"Queued {counted(len(jobs), 'trial')} for `relook serve` or `relook worker`.")
    scores = relook.experiment(name).scores()
    shown = ["configuration", "trained_on", "tested_on", "task", "macro_f1", "low", "high"]
    say(scores[scores.outdated == 0][shown].to_string(index=False, float_format="{:.3f}".format))
    if outdated := scores.outdated.sum():
        say(left_out(outdated))
    say("See more with `relook experiment show`, or on the dashboard's Experiments page.")


@app.command("list")
def list_(out: Out = None, format: As = None) -> None:
    """List the experiments as CSV."""
    write(relook.list_experiments(), out, format)


@app.command()
def show(
    name: Name,
    table: Annotated[Results, typer.Argument()] = Results.SCORES,
    out: Out = None,
    format: As = None,
) -> None:
    """Write one of an experiment's tables."""
    rows = getattr(relook.experiment(name), table)()
    write(rows.reset_index(allow_duplicates=True) if table == Results.MATRIX else rows, out, format)


@app.command()
def compare(
    name: Name,
    first: Annotated[int, typer.Argument(help="A run, from `show EXPERIMENT trials`.")],
    second: int,
    test_on: Annotated[str | None, typer.Option(metavar="NAME", help="Default: its own.")] = None,
    task: Annotated[str, _values("Of labels, domain-specific and general; or one for each.")] = "",
    out: Out = None,
    format: As = None,
) -> None:
    """Write the test posts on which two runs differ, with broken text marked."""
    comparison = relook.experiment(name).compare(first, second, test_on, comma_separated(task))
    write(comparison.posts, out, format)
    say(str(comparison))


@app.command()
def delete(
    name: Name,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Keep finished trials.")] = False,
) -> None:
    """Remove an experiment's trials and models."""
    relook.delete_experiment(name, unfinished=unfinished)
