"""Adding a round's answers, matched on the post's id alone."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import pandas as pd

from relook.core.batches.imports import fingerprints
from relook.core.choices import Action, BatchKind
from relook.core.dataset.changes import Changes
from relook.core.dataset.labels import label_key, one_spelling
from relook.core.dataset.questions import SEPARATOR, Question, named
from relook.core.dataset.record import Record
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing import follow_ups
from relook.core.importing.files import Source
from relook.core.importing.opening import open_sources
from relook.core.importing.options import Options
from relook.core.importing.remembering import reading_of
from relook.core.review.current_labels import current_labels
from relook.core.rounds import fields
from relook.core.rounds.fields import OURS
from relook.core.rounds.readers import read_answers, with_skips
from relook.core.rounds.receipt import Receipt
from relook.core.store import batches, datasets, decisions, importing, rounds, sources
from relook.core.store.batches import Batch
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import ANSWER, VOTER, Round


def take_answers(
    dataset: Dataset,
    author: str,
    given: Sequence[Source],
    options: Options,
    number: int | None = None,
    same_as: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Receipt:
    """`same_as` says which of the files' annotators the dataset knows already, and by what name."""
    every = rounds.all_rounds(dataset)
    # Where none fits, `find` raises with the reason.
    meant = [one for one in every if number in (None, one.number)] or [rounds.find(dataset, number)]
    sent = {*OURS, *(name for one in every for name in one.settings.columns)}
    opened = open_sources(given, options)
    asked, planned = fields.of_dataset(dataset), {one.dataset.question for one in meant}
    if options.question:
        planned = {named(dataset.parts, options.question).whole}
    lone = fields.alone(asked, *planned) if len(planned) == 1 else None
    rows = read_answers(opened, options, asked, lone, sent)
    if skips := follow_ups.remembered(importing.readings(dataset)):
        rows = with_skips(rows, asked, skips)
    matched = {one.number: _matched(rows, one) for one in meant}
    round_ = _round_of(meant, matched)
    rows = matched[round_.number]
    unknown, rows = rows.id[rows.post_id.isna()].unique().tolist(), rows.dropna(subset="post_id")
    if rows.empty:
        raise RelookError(
            f"None of these ids, such as {listed(unknown, 3)}, is in round {round_.number}.",
            Cure("Name the column of ids", "id", "COL"),
        )
    # A row that nobody has touched is neither a vote nor a skip.
    rows = rows[(rows.given != "") | rows.void].astype({"post_id": "int64"})
    rows["given"] = one_spelling(rows.given, round_.answers.given, numbers=False)
    rows["annotator"] = rows.given.map(_names(round_, rows.given.unique(), same_as or {}))
    latest = rows.sort_values("label", key=lambda labels: labels != "", kind="stable")
    latest = latest.drop_duplicates(ANSWER, keep="last")
    answers = latest[[*ANSWER, "annotator", "label"]].sort_values(ANSWER)
    digest = f"round {round_.number} {_digest(answers.to_csv(index=False))}"
    # Without this, an older file would take back its annotators' later answers.
    same = [
        one.id for one in batches.all_batches(dataset) if one.digest == digest and not one.undone
    ]
    changes = Changes() if same else _changes(round_, answers)
    if dry_run:
        return replace(
            Receipt.of(round_, 0 if same else len(_fresh(round_, answers)), unknown),
            changes=changes,
        )
    if same:
        batch_id = same[0]
        sources.add(dataset.workspace, batch_id, fingerprints(given))
    else:
        first = answers.label[answers.question_id == round_.dataset.question.id]
        labels = (
            first[first != ""].str.split(SEPARATOR).explode().value_counts().sort_index().to_dict()
        )
        amounts = {"rows": len(rows), "posts": answers.post_id.nunique(), "labels": labels}
        report = asdict(changes) | amounts | {"votes": int((answers.label != "").sum())}
        about = digest, author, reading_of(opened, options), report, fingerprints(given)
        batch_id = rounds.add_answers(
            round_, Batch(BatchKind.ANSWERS, *about, round_.number), answers
        )
    _rewrite_implications(round_, rows, batch_id)
    now = rounds.find(dataset, round_.number)
    new_votes = len(_fresh(round_, now.answers))
    replaced = new_votes - int(now.items.votes.sum() - round_.items.votes.sum())
    return replace(Receipt.of(now, new_votes, unknown), replaced=replaced, changes=changes)


def _matched(rows: pd.DataFrame, round_: Round) -> pd.DataFrame:
    """With post_id, also where a spreadsheet has dropped leading zeros or kept an apostrophe."""

    def loose(keys: pd.Series) -> pd.Series:
        return keys.str.lstrip("'").map(label_key)

    keys, ids = round_.items.key, rows.id.drop_duplicates()
    exact, near = pd.Series(keys.index, keys), pd.Series(keys.index, loose(keys))
    matched = ids.map(exact)
    guessed = loose(ids[matched.isna()]).map(near[~near.index.duplicated(keep=False)]).dropna()
    # The id of another post is never a slip.
    real = datasets.known_keys(round_.dataset, ids[guessed.index])
    matched = matched.fillna(guessed[~ids[guessed.index].isin(real)])
    return rows.assign(post_id=rows.id.map(matched.set_axis(ids)))


def _round_of(meant: list[Round], matched: dict[int, pd.DataFrame]) -> Round:
    """The one that most of the ids fit. `matched` holds the rows for each round's number."""
    fits = {number: rows.id[rows.post_id.notna()].nunique() for number, rows in matched.items()}
    *earlier, latest = best = [one for one in meant if fits[one.number] == max(fits.values())]
    stored = {one.number: _stored(one, matched[one.number]) for one in best}
    for one in reversed(best):
        if stored[one.number].all():
            return one
    if rivals := [one.number for one in earlier if stored[one.number].any()]:
        raise RelookError(
            f"These posts are in round {latest.number}, but round {rivals[-1]} has some of these "
            "very answers.",
            Cure("Say which is meant", "round", "N"),
        )
    return latest


def _stored(round_: Round, rows: pd.DataFrame) -> pd.Series:
    """Whether the round has each of these votes already."""
    votes = rows[(rows.label != "") & rows.post_id.notna()].astype({"post_id": int})
    return votes[[*ANSWER, "label"]].merge(round_.answers, "left").annotator.notna()


def _fresh(round_: Round, answers: pd.DataFrame) -> pd.DataFrame:
    """The voters with an answer that the round lacks, once for each post."""
    votes = answers[answers.label != ""]
    return votes[~_stored(round_, votes).to_numpy()].drop_duplicates(VOTER)


def _names(round_: Round, given: Sequence[str], same_as: Mapping[str, str]) -> dict[str, str]:
    """A tool's user 1 in this round need not be its user 1 in the last."""
    earlier = dict(zip(round_.answers.given, round_.answers.annotator, strict=True))
    if strangers := set(same_as) - set(given):
        raise RelookError(
            f"No annotator here is named {listed(strangers)}. There is {listed(given)}."
        )
    parts = round_.dataset.each_part() if same_as else []
    voters = sorted(
        {
            who
            for one in parts
            for who in current_labels(one).index("voters").annotator.cat.categories
        }
    )
    if unknown := set(same_as.values()) - set(voters):
        raise RelookError(
            f"The dataset has no annotator {listed(unknown)}. It has {listed(voters)}."
        )
    if moved := [name for name in same_as if earlier.get(name, same_as[name]) != same_as[name]]:
        raise RelookError(
            f"The votes of {listed(moved)} in this round are stored under another name already."
        )
    names = {name: f"{name} (round {round_.number})" for name in given} | dict(same_as) | earlier
    if len(set(names.values())) < len(names) or "" in names.values():
        raise RelookError("Each annotator needs a name of their own.")
    return names


def _changes(round_: Round, answers: pd.DataFrame) -> Changes:
    def states(question: Question) -> tuple[Record, Record]:
        record = datasets.record(round_.dataset.about(question), answers.post_id.unique())
        own = answers[(answers.label != "") & (answers.question_id == question.id)]
        votes = own[["post_id", "annotator", "label"]]
        return record, record.plus(votes.assign(round=round_.number, adds=0, metadata=""))

    return Changes.between(map(states, round_.dataset.questions))


def _rewrite_implications(round_: Round, rows: pd.DataFrame, batch_id: int) -> None:
    asked = rows.join(round_.items.implication_id, on="post_id")
    for row in asked.dropna(subset=["implication", "implication_id"]).itertuples():
        decisions.record(
            *(round_.dataset.first, [row.post_id], Action.REWRITE, row.annotator),
            implication_id=row.implication_id,
            text=row.implication,
            token=_digest(str((round_.id, row.post_id, row.given, row.implication))),
            seen=datasets.revision(round_.dataset).decision,
            batch_id=batch_id,
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
