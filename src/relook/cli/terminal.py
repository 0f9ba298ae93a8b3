"""What the commands share: arguments, messages and progress bars."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.core.choices import Format, choose
from relook.core.errors import counted

if TYPE_CHECKING:
    import pandas as pd

    from relook.core.services import Run

Name = Annotated[str, typer.Argument(metavar="NAME", help="The dataset.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...")]
Question = Annotated[
    str | None,
    typer.Option(metavar="Q", help="A question, or an option as 'Q: OPTION'. Default: the first."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1250.")
]
Background = Annotated[bool, typer.Option("--background", help="Leave the work to a worker.")]
Out = Annotated[Path | None, typer.Option(metavar="PATH", help="A file in place of stdout.")]
As = Annotated[Format | None, typer.Option(help="Default: by the file's ending, else csv.")]
Paraphrases = Annotated[
    str | None, typer.Option(metavar="COL", help="Used in place of synonym replacement.")
]


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def emit(text: str) -> None:
    """Write data as UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


def check_output(out: Path | None, inputs: Sequence[Path] = ()) -> None:
    from relook.api.arguments import user
    from relook.core.services import exporting

    if out:
        exporting.check_path(user(), out, inputs)


def save(content: bytes, out: Path) -> None:
    from relook.api.arguments import user
    from relook.core.services import exporting

    exporting.save(user(), content, out)


def write(table: pd.DataFrame, out: Path | None = None, format: Format | None = None) -> None:
    from relook.core.exporting import formats

    format = format or choose(Format, (out and out.suffix[1:].lower()) or "csv")
    if out is None:
        emit(formats.as_text(table, format))
    else:
        save(formats.as_file(table, format), out)
        say(f"Wrote {counted(len(table), 'row')} to {out}.")
    if format == Format.CSV and (cells := formats.guarded_cells(table)):
        say(formats.guard_notice(cells))


@contextmanager
def spinner() -> Iterator[Callable[[str], None]]:
    """For work whose stages have no known length."""
    from rich.console import Console

    with Console(stderr=True).status("Starting") as status:
        yield status.update


@contextmanager
def waiting_for_jobs() -> Iterator[Callable[[list[Run]], None]]:
    """Yields what shows their progress. The first one's process starts while this one loads."""
    from relook.jobs.slots import ANYWHERE

    ANYWHERE.standby.prepare()
    try:
        with _progress_bars() as watch:
            yield watch
    finally:
        ANYWHERE.standby.dismiss()


@contextmanager
def _progress_bars() -> Iterator[Callable[[list[Run]], None]]:
    """A bar for each of a job's runs, or a line for each stage where stderr is no terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

    from relook.jobs import wording

    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(20), TaskProgressColumn()
    bars = Progress(
        *columns,
        TextColumn("{task.fields[state]}"),
        console=console,
        disable=not console.is_terminal,
    )
    tasks: dict[int, TaskID] = {}
    said: set[tuple[object, ...]] = set()

    def watch(runs: list[Run]) -> None:
        for run in runs:
            title, state = wording.title(run), wording.state(run)
            share = 1 if run.status == "done" else run.progress or 0
            if run.id not in tasks:
                tasks[run.id] = bars.add_task(title, total=1, state=state)
            bars.update(tasks[run.id], description=title, completed=share, state=state)
            for notice in run.notice.splitlines():
                if (run.job_id, notice) not in said:
                    said.add((run.job_id, notice))
                    say(notice)
            step = run.id, run.status, run.stage, int(share * 4)
            if bars.disable and run.stage and step not in said:
                said.add(step)
                say(f"{title}: {state}")

    with bars:
        yield watch
