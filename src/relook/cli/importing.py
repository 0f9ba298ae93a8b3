"""The command that brings data in."""

from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import relook
from relook.cli.terminal import Encoding, Files, say, spinner
from relook.core.choices import SeveralLabels, UnnamedVotes

app = typer.Typer()


def _column(meaning: str, several: bool = False) -> Any:
    return typer.Option(metavar="COL,COL" if several else "COL", help=meaning)


class InTypedOrder(TyperCommand):
    """Notes how --label and --ordered take turns, which their values alone do not say."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, typed = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["turns"] = [one.name for one in typed if one.name in ("label", "ordered")]
        return super().parse_args(ctx, args)


@app.command("import", cls=InTypedOrder)
def import_(
    context_: typer.Context,
    files: Files,
    dataset: Annotated[str, typer.Option(metavar="NAME", help="A new or an existing dataset.")],
    id: Annotated[str | None, _column("The post's id.")] = None,
    text: Annotated[str | None, _column("The post.")] = None,
    label: Annotated[
        list[str] | None, _column("The label, or the row's vote. Repeat it for each question.")
    ] = None,
    ordered: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL[=LOW,...,HIGH]", help="A question of ratings. Words need their scale."
        ),
    ] = None,
    question: Annotated[
        str | None, typer.Option(metavar="NAME", help="The question that a lone column answers.")
    ] = None,
    question_column: Annotated[str | None, _column("Which question each row answers.")] = None,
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
            help="Rename a label, or a range as in 3..5=high. An empty TO means no vote. "
            "QUESTION:FROM=TO is for one question.",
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
    encoding: Encoding = None,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="Allow labels that the dataset does not have.")
    ] = False,
    unnamed_votes: Annotated[
        UnnamedVotes | None, typer.Option(help="What they do to a post's stored unnamed votes.")
    ] = None,
    merge_repeats: Annotated[
        bool, typer.Option("--merge-repeats", help="An annotator's last row on a post counts.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and store nothing.")
    ] = False,
) -> None:
    """Add posts, votes and implications to a dataset.

    Reads CSV, TSV, XLSX, JSON, JSONL, Parquet, gzip and zip. Columns with obvious names and
    annotation tools' exports need no flags. Give `none` as a column to leave a role empty.
    """
    from relook.core.dataset.labels import parse_rules

    asked = _in_turn(context_.meta["turns"], label or [], ordered or [])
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
            question=question,
            question_column=question_column,
            merge_repeats=merge_repeats,
            annotator=annotator,
            votes=votes,
            counts=counts,
            implication=implication,
            target=target,
            context=context,
            split=split,
            **asked,
        )
    say(str(report))
    if dry_run:
        say(f"This would be refused: {report.refusal}" if report.refusal else "Nothing was stored.")


def _in_turn(turns: list[str], label: list[str], ordered: list[str]) -> dict[str, Any]:
    """As the API's keywords, whose order is that of the questions."""
    lone = label[0] if len(label) == 1 else label
    names = {"label": iter(label), "ordered": (one.partition("=")[0] for one in ordered)}
    if len(list(groupby(turns))) > 2:
        return {"label": [next(names[turn]) for turn in turns], "ordered": ordered}
    return {turn: lone if turn == "label" else ordered for turn in turns}
