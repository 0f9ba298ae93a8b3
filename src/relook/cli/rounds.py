"""Commands for relabel rounds and annotators."""

from pathlib import Path
from typing import Annotated, BinaryIO

import typer

import relook
from relook.cli.terminal import (
    As,
    Encoding,
    Files,
    Name,
    Out,
    Question,
    emit,
    printable,
    save,
    say,
    write,
)
from relook.core.choices import Namesakes, SeveralLabels, Tool
from relook.core.errors import RelookError

app, rounds = typer.Typer(), typer.Typer(help="Plan, send and judge relabel rounds.")
app.add_typer(rounds, name="round", no_args_is_help=True)
Number = Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: the latest.")]
Column = Annotated[str | None, typer.Option(metavar="COL")]
For = Annotated[
    str | None,
    typer.Option(metavar="TOOL", help=f"One of {', '.join(Tool)}. Default: by the file's ending."),
]


@rounds.command()
def plan(
    name: Name,
    budget: Annotated[int | None, typer.Option(metavar="VOTES")] = None,
    posts: Annotated[int | None, typer.Option(metavar="N", help="In place of a budget.")] = None,
    ids: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="These posts, one id a line."),
    ] = None,
    each: Annotated[int | None, typer.Option(metavar="N", help="People for each post.")] = None,
    annotators: Annotated[int | None, typer.Option(metavar="N", help="How many you have.")] = None,
    question: Question = None,
    format: For = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Start the round, and write its files.")
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Start the round, to be answered in the dashboard.")
    ] = False,
    stop_early: Annotated[
        bool | None, typer.Option(help="Once a label cannot change. Default: with link and budget.")
    ] = None,
    checks: Annotated[int, typer.Option(metavar="N", help="Settled posts to mix in.")] = 0,
    control: Annotated[float, typer.Option(help="The budget's share for random posts.")] = 0.1,
    most_votes: Annotated[
        int | None, typer.Option(metavar="N", help="That a post may end up with.")
    ] = None,
    rewrites: Annotated[int, typer.Option(metavar="N", help="Flagged implications to redo.")] = 0,
    blind: Annotated[bool, typer.Option(help="Keep old labels from the annotators.")] = True,
    column: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Send this column too. Repeatable.")
    ] = None,
    seed: int = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Start nothing.")] = False,
) -> None:
    """Choose the posts on which more votes should correct the most labels."""
    if ids and posts is not None:
        raise RelookError("Give --posts or --ids, but not both.")
    planned = relook.plan_round(
        name,
        budget,
        posts=_lines(ids) if ids else posts,
        each=each,
        annotators=annotators,
        question=question,
        format=format,
        out=out,
        link=link,
        stop_early=stop_early,
        checks=checks,
        control=control,
        most_votes=most_votes,
        rewrites=rewrites,
        blind=blind,
        columns=column or (),
        seed=seed,
        dry_run=dry_run,
    )
    say(str(planned))
    if not planned.round:
        return say(
            "Nothing was started." + " Add --out PATH or --link to start it." * (not dry_run)
        )
    files = f" Wrote {', '.join(map(str, planned.files))}." if planned.files else ""
    say(f"Round {planned.round} is open.{files}")
    if planned.link:
        _show_link(planned.link)


def _lines(file: BinaryIO) -> list[str]:
    from relook.core.importing.decoding import decode

    lines = decode(file.name, file.read(), None).text.splitlines()
    return [line.strip() for line in lines if line.strip()]


@rounds.command("link")
def link_(name: Name, round: Number = None) -> None:
    """Show the link at which annotators answer a round."""
    _show_link(relook.round_link(name, round))


def _show_link(link: str) -> None:
    say("Give annotators the dashboard's address, followed by:")
    emit(f"/{link}\n")


@rounds.command()
def people(name: Name, round: Number = None) -> None:
    """List, as CSV, who has answered a round in the dashboard."""
    write(relook.round_people(name, round))


@rounds.command()
def person(
    name: Name,
    person: str,
    known_as: Annotated[
        str | None, typer.Option(metavar="WHO", help="Their name in the dataset.")
    ] = None,
    set_aside: Annotated[
        bool | None, typer.Option("--set-aside/--take-back", help="Leave their answers out.")
    ] = None,
    round: Number = None,
) -> None:
    """Say who somebody in a round is, or set them aside."""
    relook.round_person(name, person, known_as=known_as, set_aside=set_aside, round=round)
    write(relook.round_people(name, round))


@rounds.command("write")
def write_(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="PATH")],
    format: For = None,
    round: Number = None,
) -> None:
    """Write a round's files again."""
    say(f"Wrote {', '.join(map(str, relook.write_round(name, out, format=format, round=round)))}.")


@rounds.command()
def answers(
    name: Name,
    files: Files,
    round: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: the one that the ids fit.")
    ] = None,
    id: Column = None,
    label: Column = None,
    question: Annotated[
        str | None, typer.Option(metavar="Q", help="That --label answers. Default: the round's.")
    ] = None,
    annotator: Column = None,
    votes: Annotated[str | None, typer.Option(metavar="COL,COL", help="One per annotator.")] = None,
    map: Annotated[
        list[str] | None, typer.Option(metavar="FROM=TO", help="Rename a label.")
    ] = None,
    same_as: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=KNOWN", help="This annotator is one that the dataset has."),
    ] = None,
    namesakes: Annotated[
        Namesakes | None, typer.Option(help="Whether those with a known name are the same people.")
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Let old answers replace their corrections.")
    ] = False,
    encoding: Encoding = None,
    several_labels: SeveralLabels | None = None,
    annotator_per_file: Annotated[bool, typer.Option("--annotator-per-file")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change.")] = False,
) -> None:
    """Add a round's answers as votes. Partial returns add up."""
    from relook.core.dataset.labels import parse_rules

    receipt = relook.round_answers(
        name,
        files,
        round=round,
        mapping=parse_rules(map or []),
        same_as=parse_rules(same_as or []),
        namesakes=namesakes,
        restore=restore,
        several_labels=several_labels,
        annotator_per_file=annotator_per_file,
        encoding=encoding,
        dry_run=dry_run,
        id=id,
        label=label,
        question=question,
        annotator=annotator,
        votes=votes,
    )
    say(str(receipt))
    if receipt.outdated:
        say("To go back to the old answers, add them with --restore.")
    if dry_run:
        say(f"Nothing was stored. The answers would bring {receipt.changes.effects}.")


@rounds.command()
def report(
    name: Name,
    round: Number = None,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="Also save it as HTML.")] = None,
) -> None:
    """Say whether a round helped, and whether another would."""
    outcome = relook.round_report(name, round)
    if out:
        save(outcome.html().encode(), out)
    emit(printable(f"{outcome}\n"))


@rounds.command("list")
def list_(name: Name) -> None:
    """List the rounds as CSV."""
    write(relook.list_rounds(name))


@rounds.command()
def close(name: Name, round: Number = None) -> None:
    """Stop waiting for a round's answers, and free its posts."""
    relook.close_round(name, round)


@rounds.command()
def reopen(name: Name, round: Number = None) -> None:
    """Wait again for the votes that a closed round lacks."""
    relook.reopen_round(name, round)


@rounds.command()
def delete(name: Name, round: Annotated[int, typer.Option(min=1, metavar="N")]) -> None:
    """Remove a round that has no answers."""
    relook.delete_round(name, round)


@rounds.command()
def owed(
    name: Name,
    round: Number = None,
    by: Annotated[str, typer.Option(metavar="post|annotator")] = "post",
    out: Out = None,
    format: As = None,
) -> None:
    """List the votes that a round still lacks."""
    write(relook.round_owed(name, round, by), out, format)


@app.command()
def annotators(
    name: Name,
    question: Question = None,
    strict_about: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Default: the rarest label.")
    ] = None,
    without: Annotated[
        str | None, typer.Option(metavar="WHO", help="List the labels that rest on their votes.")
    ] = None,
    out: Out = None,
    format: As = None,
) -> None:
    """Write one row an annotator, with their agreement, strictness and share of guessing."""
    if without is not None:
        return write(relook.labels_without(name, without, question=question), out, format)
    from relook.core.review.patterns import summary

    people = relook.annotators(name, strict_about=strict_about, question=question)
    write(people, out, format)
    if len(people):
        say(summary(people))
    alpha = relook.agreement(name, question=question)
    say(
        "Krippendorff's alpha " + ("needs repeated votes." if alpha is None else f"is {alpha:.3f}.")
    )
