"""Commands for the judge and the guideline."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import relook
from relook.cli.terminal import Background, Name, Question, emit, printable, say, waiting_for_jobs
from relook.core.choices import JUDGE_BUDGET, JUDGE_PARALLEL, JUDGE_TIMEOUT
from relook.core.errors import Cure, RelookError, counted

app = typer.Typer()


@app.command()
def judge(
    name: Name,
    queue: Annotated[str, typer.Option(metavar="errors|implications")] = "errors",
    question: Question = None,
    budget: Annotated[
        int, typer.Option(metavar="POSTS", help="The most posts, or implications, to judge.")
    ] = JUDGE_BUDGET,
    parallel: Annotated[int, typer.Option(metavar="N", help="Requests at once.")] = JUDGE_PARALLEL,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="For each request.")
    ] = JUDGE_TIMEOUT,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before sending.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only give the estimate.")] = False,
    background: Background = False,
) -> None:
    """Ask a language model for a second opinion, and rank again with it.

    RELOOK_JUDGE_URL, RELOOK_JUDGE_MODEL and RELOOK_JUDGE_KEY name the model. After an
    interruption, the same command asks only for what is missing.
    """
    from relook.api.judge import start

    seen = relook.judge_estimate(name, queue, budget=budget, question=question)
    say(str(seen))
    if dry_run or not seen.posts:
        return say("Nothing was sent.")
    if seen.requests and not yes and sys.stdin and sys.stdin.isatty():
        typer.confirm("Send them?", abort=True, err=True)
    if background:
        job_id = start(name, seen, parallel, timeout, True)
        return say(f"Job {job_id} is queued. `relook serve` or `relook worker` will run it.")
    with waiting_for_jobs() as watch:
        job_id = start(name, seen, parallel, timeout, False, watch)
    say(" ".join(relook.runs(name).set_index("id").metrics[job_id]["remarks"]))
    say(f"{queue}: {counted(relook.open_flags(name, question=question)[queue], 'open flag')}")


@app.command()
def guideline(
    name: Name,
    file: Annotated[
        Path | None, typer.Option("--set", metavar="FILE", help="A text file, or - for stdin.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Even if there is one.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove it.")] = False,
) -> None:
    """Print or set the guideline, which tells reviewers and a judge what the labels mean."""
    stored = relook.guideline(name)
    if (file and clear) or (replace and not file):
        raise RelookError("Give either --set FILE, with or without --replace, or --clear.")
    if not file and not clear:
        if not stored:
            return say(f"{name!r} has no guideline. Give it one with --set FILE.")
        return emit(printable(stored) + "\n")
    text = _read(file) if file else ""
    if file and stored not in ("", text) and not replace:
        raise RelookError(f"{name!r} has another guideline.", Cure("Overwrite it", "replace"))
    relook.set_guideline(name, text, replacing=stored)
    say("The guideline is saved." if text else "The guideline is removed.")


def _read(file: Path) -> str:
    try:
        content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        text = content.decode("utf-8-sig").replace("\r\n", "\n").strip()
    except OSError as error:
        raise RelookError(f"Cannot read {file}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise RelookError(f"{file} is not plain text. Save it as UTF-8 text.") from error
    if not text:
        raise RelookError(f"{file} is empty.", Cure("Remove a guideline", "clear"))
    return text
