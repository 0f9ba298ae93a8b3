"""Commands that bring data in and describe it."""

import json
from typing import Annotated, Any

import typer

import relook
from relook.cli.terminal import Files, Name, emit, printable, say, spinner, write
from relook.core.choices import SeveralLabels, UnnamedVotes
from relook.core.errors import RelookError, counted

app = typer.Typer()


def _column(meaning: str, several: bool = False) -> Any:
    return typer.Option(metavar="COL,COL" if several else "COL", help=meaning)


@app.command("import")
def import_(
    files: Files,
    dataset: Annotated[str, typer.Option(metavar="NAME", help="A new or an existing dataset.")],
    id: Annotated[str | None, _column("The post's id.")] = None,
    text: Annotated[str | None, _column("The post.")] = None,
    label: Annotated[str | None, _column("The label, or the row's vote.")] = None,
    annotator: Annotated[str | None, _column("Who voted. Each row is then one vote.")] = None,
    votes: Annotated[str | None, _column("A column per annotator, or one of lists.", True)] = None,
    counts: Annotated[str | None, _column("A column of vote counts per label.", True)] = None,
    implication: Annotated[str | None, _column("What the post implies.", True)] = None,
    target: Annotated[str | None, _column("Whom the implication is about.")] = None,
    context: Annotated[str | None, _column("What came before the post.", True)] = None,
    split: Annotated[str | None, _column("Posts marked test are scored, not fitted on.")] = None,
    map: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FROM=TO",
            help="Rename a label, or a range as in 3..5=high. An empty TO means no vote.",
        ),
    ] = None,
    several_labels: Annotated[
        SeveralLabels | None, typer.Option(help="What a vote with several labels means.")
    ] = None,
    annotator_per_file: Annotated[
        bool, typer.Option("--annotator-per-file", help="Each file's name is its annotator.")
    ] = False,
    sheet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A workbook's sheet. Repeatable.")
    ] = None,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="Allow labels that the dataset does not have.")
    ] = False,
    unnamed_votes: Annotated[
        UnnamedVotes | None, typer.Option(help="What they do to a post's stored unnamed votes.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and store nothing.")
    ] = False,
) -> None:
    """Add posts, votes and implications to a dataset.

    Reads CSV, TSV, XLSX, JSON, JSONL, Parquet, gzip and zip. Columns with obvious names and
    annotation tools' exports need no flags. Give `none` as a column to leave a role empty.
    """
    from relook.core.dataset.labels import parse_rules

    with spinner() as watch:
        report = relook.import_data(
            files,
            dataset,
            mapping=parse_rules(map or []),
            several_labels=several_labels,
            annotator_per_file=annotator_per_file,
            sheets=sheet or (),
            new_labels=new_labels,
            unnamed_votes=unnamed_votes,
            dry_run=dry_run,
            watch=watch,
            id=id,
            text=text,
            label=label,
            annotator=annotator,
            votes=votes,
            counts=counts,
            implication=implication,
            target=target,
            context=context,
            split=split,
        )
    say(str(report))
    if dry_run:
        say(f"This would be refused: {report.refusal}" if report.refusal else "Nothing was stored.")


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
def info(name: Name, as_json: Annotated[bool, typer.Option("--json")] = False) -> None:
    """Count a dataset's posts, votes, annotators, implications and labels."""
    summary = relook.info(name)
    if as_json:
        return emit(json.dumps(summary, ensure_ascii=False) + "\n")
    for key, value in summary.items():
        if isinstance(value, dict):
            shape = "{1:,} {0!r}" if key == "labels" else "{1:,} {0}"
            words = ", ".join(shape.format(*pair) for pair in value.items()) or "none"
        else:
            words = f"{value:,}"
        emit(printable(f"{key:<13} {words}\n"))
