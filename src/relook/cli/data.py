"""Commands that bring data in and describe it."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import relook
from relook.cli.terminal import Name, emit, printable, say
from relook.core.errors import RelookError

app = typer.Typer()


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COL", help=meaning)


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    dataset: Annotated[str, typer.Option(metavar="NAME", help="A new or an existing dataset.")],
    id: Annotated[str | None, _column("The post's id.")] = None,
    text: Annotated[str | None, _column("The post.")] = None,
    label: Annotated[str | None, _column("The label, or the row's vote.")] = None,
    annotator: Annotated[str | None, _column("Who voted. Each row is then one vote.")] = None,
    implication: Annotated[str | None, _column("What the post implies.")] = None,
    split: Annotated[str | None, _column("Posts marked test are scored, not fitted on.")] = None,
    context: Annotated[str | None, _column("What came before the post.")] = None,
    target: Annotated[str | None, _column("Whom the implication is about.")] = None,
    map: Annotated[
        list[str] | None, typer.Option(metavar="FROM=TO", help="Rename a label. Repeatable.")
    ] = None,
) -> None:
    """Add posts, votes and implications to a dataset."""
    report = relook.import_data(
        files,
        dataset,
        mapping=dict(_pair(entry) for entry in map or []),
        id=id,
        text=text,
        label=label,
        annotator=annotator,
        implication=implication,
        split=split,
        context=context,
        target=target,
    )
    say(str(report))


@app.command()
def info(name: Name, as_json: Annotated[bool, typer.Option("--json")] = False) -> None:
    """Count a dataset's posts, votes, annotators, implications and labels."""
    summary = relook.info(name)
    if as_json:
        return emit(json.dumps(summary, ensure_ascii=False) + "\n")
    for key, value in summary.items():
        if isinstance(value, dict):
            words = ", ".join(f"{count:,} {name}" for name, count in value.items()) or "none"
        else:
            words = f"{value:,}"
        emit(printable(f"{key:<13} {words}\n"))


def _pair(entry: str) -> tuple[str, str]:
    old, equals, new = entry.partition("=")
    if not equals:
        raise RelookError(f"--map takes FROM=TO, as in --map 1=offensive, but got {entry!r}.")
    return old, new
