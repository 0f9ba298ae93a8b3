"""Adding a round's answers, matched on the post's id alone."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import pandas as pd

from relook.core.batches.imports import fingerprints
from relook.core.choices import Action, BatchKind, Namesakes
from relook.core.dataset.changes import Changes
from relook.core.dataset.labels import one_spelling
from relook.core.dataset.questions import SEPARATOR, Question, named
from relook.core.dataset.record import Record
from relook.core.importing import follow_ups
from relook.core.importing.files import Source
from relook.core.importing.opening import Opened, open_sources
from relook.core.importing.options import Options
from relook.core.importing.remembering import reading_of
from relook.core.rounds import fields, people
from relook.core.rounds.fields import OURS
from relook.core.rounds.matching import match, rows_in
from relook.core.rounds.readers import read_answers, with_skips
from relook.core.rounds.receipt import Receipt, Upload
from relook.core.store import batches, datasets, decisions, importing, rounds, sources
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import ANSWER, VOTER, Round

VOTE = [*ANSWER, "label"]


@dataclass(frozen=True)
class Origin:
    """What a lead may say about where some answers belong."""

    round: int | None = None
    likely_round: int | None = None  # if their ids fit several equally well
    same_as: Mapping[str, str] = field(default_factory=dict)  # by a name in the files, a known one
    namesakes: Namesakes | None = None
    restore: bool = False  # an answer that has been replaced may come back


def take_answers(
    dataset: Dataset,
    author: str,
    given: Sequence[Source],
    options: Options,
    origin: Origin,
    dry_run: bool = False,
) -> Receipt:
    named_round = rounds.find(dataset, origin.round)
    every, opened = rounds.all_rounds(dataset), open_sources(given, options)
    rows = _read(opened, options, [named_round] if origin.round else every, every)
    matched = match(every, rows, origin.round, origin.likely_round)
    round_ = matched.round
    # A row that nobody has touched is neither a vote nor a skip.
    rows = matched.known[(matched.known.given != "") | matched.known.void]
    rows["given"] = one_spelling(rows.given, round_.history.given.unique(), numbers=False)
    names = people.annotators(round_, rows, origin.same_as, origin.namesakes)
    rows["annotator"] = rows.given.map(names).astype("str")

    # Or an older file would take back its annotators' corrections.
    is_old = rows_in(rows, round_.history[VOTE]) & ~rows_in(rows, round_.answers[VOTE])
    is_old &= (rows.label != "") & (not origin.restore)
    answers = _latest(rows[~is_old])
    votes = answers[answers.label != ""]
    fresh = votes[~rows_in(votes, round_.answers[VOTE])]
    offered = rows[~is_old & (rows.label != "")].drop_duplicates(VOTE)
    voted = round_.answers[round_.answers.label != ""]
    upload = Upload(
        new_votes=len(fresh.drop_duplicates(VOTER)),
        replaced=len(fresh[rows_in(fresh, voted[ANSWER])].drop_duplicates(VOTER)),
        outdated=len(rows[is_old].drop_duplicates(VOTER)),
        conflicting=len(offered[offered.duplicated(ANSWER)].drop_duplicates(ANSWER)),
        unknown=matched.unknown,
        changes=changes(round_, answers) if len(fresh) else Changes(),
    )
    if dry_run:
        return Receipt.of(round_.plus(answers), upload)

    digest = f"round {round_.number} {_digest(answers.to_csv(index=False))}"
    own = [one for one in batches.all_batches(dataset) if one.round == round_.number]
    same = [one.id for one in own if not one.undone and (one.digest == digest or answers.empty)]
    if same and fresh.empty:
        sources.add(dataset.workspace, same[-1], fingerprints(given))
        store_rewrites(round_, rewrites(round_, rows), same[-1])
    elif len(answers):
        report = asdict(upload.changes) | {"rows": len(rows)} | amounts(round_, answers)
        about = digest, author, reading_of(opened, options), report, fingerprints(given)
        batch = Batch(BatchKind.ANSWERS, *about, round_.number)
        store_rewrites(round_, rewrites(round_, rows), rounds.add_answers(round_, batch, answers))
    return Receipt.of(rounds.find(dataset, round_.number), upload)


def _read(
    opened: list[Opened], options: Options, meant: list[Round], every: list[Round]
) -> pd.DataFrame:
    dataset = every[0].dataset.first
    sent = {*OURS, *(name for one in every for name in one.settings.columns)}
    asked, planned = fields.of_dataset(dataset), {one.dataset.question for one in meant}
    if options.question:
        planned = {named(dataset.parts, options.question).whole}
    lone = fields.alone(asked, *planned) if len(planned) == 1 else None
    rows = read_answers(opened, options, asked, lone, sent)
    skips = follow_ups.remembered(importing.readings(dataset))
    return with_skips(rows, asked, skips) if skips else rows


def _latest(rows: pd.DataFrame) -> pd.DataFrame:
    """Each person's last answer. A skip replaces none, and `dana (1)` is later than `dana`."""
    ranked = rows.assign(voted=rows.label != "", length=rows.given.str.len())
    latest = ranked.sort_values(["voted", "length", "given"]).drop_duplicates(ANSWER, keep="last")
    columns = ["post_id", "given", "question_id", "annotator", "label"]
    return latest[columns].sort_values(columns)


def amounts(round_: Round, answers: pd.DataFrame) -> dict[str, object]:
    votes = answers[answers.label != ""]
    first = votes.label[votes.question_id == round_.dataset.question.id]
    labels = first.str.split(SEPARATOR).explode().value_counts().sort_index().to_dict()
    return {"posts": answers.post_id.nunique(), "labels": labels, "votes": len(votes)}


def changes(round_: Round, answers: pd.DataFrame, entered: bool = False) -> Changes:
    def states(question: Question) -> tuple[Record, Record]:
        record = datasets.record(round_.dataset.about(question), answers.post_id.unique())
        own = answers[(answers.label != "") & (answers.question_id == question.id)]
        votes = own[["post_id", "annotator", "label"]].assign(entered=entered)
        return record, record.plus(votes.assign(round=round_.number, adds=0, metadata=""))

    return Changes.between(map(states, round_.dataset.questions))


def rewrites(round_: Round, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that give an implication that was asked for, each with a `token`."""
    asked = rows.join(round_.items.implication_id, on="post_id")
    asked = asked.dropna(subset=["implication", "implication_id"])
    # Under one name, so that an old wording is known in a copy of its file too.
    names = dict(zip(rows.annotator, rows.given, strict=True)) | dict(round_.names)
    tokens = [
        _digest(str((round_.id, row.post_id, names[row.annotator], row.implication)))
        for row in asked.itertuples()
    ]
    return asked.assign(token=tokens)


def store_rewrites(round_: Round, written: pd.DataFrame, batch_id: int) -> None:
    for row in written.itertuples():
        decisions.record(
            *(round_.dataset.first, [row.post_id], Action.REWRITE, row.annotator),
            implication_id=row.implication_id,
            text=row.implication,
            token=row.token,
            seen=datasets.revision(round_.dataset).decision,
            batch_id=batch_id,
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
