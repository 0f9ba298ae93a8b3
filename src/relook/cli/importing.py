"""The command that brings data in."""

from typing import Annotated, Any

import typer

import relook
from relook.cli.terminal import Files, say, spinner
from relook.core.choices import SeveralLabels, UnnamedVotes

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
    header_row: Annotated[
        int | None, typer.Option(metavar="N", help="The row that names the columns, from 1.")
    ] = None,
    no_header: Annotated[
        bool, typer.Option("--no-header", help="No row names the columns. They are 1, 2, 3.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1250.")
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
            header_row=header_row,
            no_header=no_header,
            encoding=encoding,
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
