"""Adding a round's answers, matched on the post's id alone."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from relook.core.choices import Action
from relook.core.dataset.labels import label_key, one_spelling
from relook.core.errors import RelookError, listed
from relook.core.importing.files import Source
from relook.core.importing.options import Options
from relook.core.review.current_labels import current_labels
from relook.core.rounds.readers import read_answers
from relook.core.rounds.receipt import Receipt
from relook.core.rounds.writers import OURS
from relook.core.store import datasets, decisions, rounds
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import Round
from relook.core.store.sources import fingerprints


def take_answers(
    dataset: Dataset,
    sources: Sequence[Source],
    options: Options,
    number: int | None = None,
    same_as: Mapping[str, str] | None = None,
) -> Receipt:
    """`same_as` says which of the files' annotators the dataset knows already, and by what name."""
    every = rounds.all_rounds(dataset)
    # Where none fits, `find` raises with the reason.
    meant = [one for one in every if number in (None, one.number)] or [rounds.find(dataset, number)]
    sent = {*OURS, *(name for one in every for name in one.settings.columns)}
    rows = read_answers(sources, options, current_labels(dataset).labels, sent)
    matched = {one.number: _matched(rows, one) for one in meant}
    round_ = _round_of(meant, matched)
    rows = matched[round_.number]
    unknown, rows = rows.id[rows.post_id.isna()].unique().tolist(), rows.dropna(subset="post_id")
    if rows.empty:
        raise RelookError(
            f"None of these ids, such as {listed(unknown, 3)}, is in round {round_.number}. Name "
            "the column of ids with --id COL."
        )
    # A row that nobody has touched is neither a vote nor a skip.
    rows = rows[(rows.given != "") | rows.void].astype({"post_id": "int64"})
    rows["given"] = one_spelling(rows.given, round_.answers.given, numbers=False)
    rows["annotator"] = rows.given.map(_names(round_, rows.given.unique(), same_as or {}))
    latest = rows.sort_values("label", key=lambda labels: labels != "", kind="stable")
    latest = latest.drop_duplicates(["post_id", "given"], keep="last")
    answers = latest[["post_id", "given", "annotator", "label"]].sort_values(["post_id", "given"])
    digest = _digest(answers.to_csv(index=False))
    new_votes = rounds.add_answers(round_, answers, digest, fingerprints(sources))
    _rewrite_implications(round_, rows)
    receipt = Receipt.of(rounds.find(dataset, round_.number), new_votes, unknown)
    return replace(receipt, replaced=new_votes - (receipt.votes - int(round_.items.votes.sum())))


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
            "very answers. Say which is meant with --round N."
        )
    return latest


def _stored(round_: Round, rows: pd.DataFrame) -> pd.Series:
    """Whether the round has each of these votes already."""
    votes = rows[(rows.label != "") & rows.post_id.notna()].astype({"post_id": int})
    return votes[["post_id", "given", "label"]].merge(round_.answers, "left").annotator.notna()


def _names(round_: Round, given: Sequence[str], same_as: Mapping[str, str]) -> dict[str, str]:
    """A tool's user 1 in this round need not be its user 1 in the last."""
    earlier = dict(zip(round_.answers.given, round_.answers.annotator, strict=True))
    if strangers := set(same_as) - set(given):
        raise RelookError(
            f"No annotator here is named {listed(strangers)}. There is {listed(given)}."
        )
    voters = (
        current_labels(round_.dataset).index("voters").annotator.cat.categories if same_as else []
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


def _rewrite_implications(round_: Round, rows: pd.DataFrame) -> None:
    asked = rows.join(round_.items.implication_id, on="post_id")
    for row in asked.dropna(subset=["implication", "implication_id"]).itertuples():
        decisions.record(
            *(round_.dataset, [row.post_id], Action.REWRITE, row.annotator),
            implication_id=row.implication_id,
            text=row.implication,
            batch=_digest(str((round_.id, row.post_id, row.given, row.implication))),
            seen=datasets.revision(round_.dataset)[1],
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
