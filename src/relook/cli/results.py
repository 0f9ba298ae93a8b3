"""Commands that write results out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import relook
from relook.cli.terminal import Name, emit, say
from relook.core.choices import Export, Format, Queue, choose
from relook.core.errors import RelookError, counted

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
Out = Annotated[Path | None, typer.Option(metavar="PATH", help="A file in place of stdout.")]
As = Annotated[Format | None, typer.Option(help="Default: by the file's ending, else csv.")]


@app.command()
def scores(name: Name, out: Out = None, format: As = None) -> None:
    """Write one row a post, with its scores, cluster and coordinates."""
    _write(relook.scores(name), out, format)


@app.command()
def queue(
    name: Name,
    queue: Queue,
    top: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Default: all flagged items.")
    ] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write the items that nobody has settled, worst first."""
    _write(relook.queue(name, queue, top), out, format)


@app.command()
def export(
    name: Name,
    what: Annotated[Export, typer.Argument()] = Export.DATASET,
    out: Out = None,
    format: As = None,
) -> None:
    """Write the corrected dataset, the posts sent for relabelling, or every vote."""
    _write(relook.export(name, what), out, format)


def _write(table: "pd.DataFrame", out: Path | None, format: Format | None) -> None:
    from relook.core import exporting

    if out is None:
        return emit(exporting.as_text(table, format or Format.CSV))
    content = exporting.as_file(table, format or choose(Format, out.suffix[1:].lower() or "csv"))
    try:
        out.write_bytes(content)
    except OSError as error:
        raise RelookError(f"Cannot write {out}: {error.strerror}.") from error
    say(f"Wrote {counted(len(table), 'row')} to {out}.")
