"""Reading a round's answers, matched on the post's id alone."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from relook.core.catalogue import catalogue
from relook.core.choices import Action
from relook.core.errors import RelookError, counted, listed
from relook.core.importing.files import Source
from relook.core.importing.labels import label_key, one_spelling
from relook.core.importing.opening import Opened, open_sources, settle
from relook.core.importing.options import Options
from relook.core.importing.pile import Pile
from relook.core.importing.report import Report
from relook.core.rounds.writers import OURS
from relook.core.store import datasets, decisions, rounds
from relook.core.store.datasets import Dataset
from relook.core.store.rounds import Round

WRITTEN = ("answer.implication", "Answer.implication", "user_input")


@dataclass(frozen=True)
class Receipt:
    """The counts are of the whole round so far, and the lists hold the user's ids."""

    round: int
    new_votes: int
    sent: int
    returned: int  # posts with a vote
    votes: int
    wanted: int
    skipped: list[str]  # came back with no vote
    missing: list[str]  # have not come back
    unknown: list[str]  # are in these files, but not in the round
    annotators: list[str]
    replaced: int = 0  # earlier answers that these files changed

    @classmethod
    def of(cls, found: Round, new_votes: int = 0, unknown: Sequence[str] = ()) -> "Receipt":
        items = found.items
        bare = items[items.votes == 0]
        counts = len(items), len(items) - len(bare), int(items.votes.sum()), int(items.wanted.sum())
        lists = bare.key[bare.skips > 0].tolist(), bare.key[bare.skips == 0].tolist(), list(unknown)
        return cls(found.number, new_votes, *counts, *lists, sorted(found.answers.given.unique()))

    @property
    def standing(self) -> str:
        return (
            f"{counted(self.sent, 'post')} sent: {self.returned:,} returned, {len(self.skipped):,} "
            f"skipped, {len(self.missing):,} missing. {self.votes:,} of "
            f"{counted(self.wanted, 'vote')} are in."
        )

    def __str__(self) -> str:
        lists = {"Annotators": self.annotators, "Skipped": self.skipped, "Missing": self.missing}
        lists[f"Left out, as unknown to this round ({len(self.unknown):,})"] = self.unknown
        lines = [f"{title}: {listed(keys, 10)}" for title, keys in lists.items() if keys]
        head = f"Round {self.round}: {counted(self.new_votes, 'new vote')}."
        if self.replaced:
            head += (
                f" They replace {counted(self.replaced, 'earlier answer')} of the same annotators."
            )
        return "\n".join([head, self.standing, *lines])


def overview(found: list[Round]) -> pd.DataFrame:
    rows = [
        (
            one.number,
            "open" if one.is_open else "closed",
            r.sent,
            r.returned,
            len(r.skipped),
            len(r.missing),
            r.wanted,
            r.votes,
        )
        for one, r in zip(found, map(Receipt.of, found), strict=True)
    ]
    columns = ["round", "status", "sent", "returned", "skipped", "missing", "votes_wanted", "votes"]
    return pd.DataFrame(rows, columns=columns)


def take_answers(
    dataset: Dataset,
    sources: Sequence[Source],
    options: Options,
    number: int | None = None,
    same_as: Mapping[str, str] | None = None,
) -> Receipt:
    """`same_as` says which of the files' annotators the dataset knows already, and by what name."""
    named, every = rounds.find(dataset, number), rounds.all_rounds(dataset)
    sent = {*OURS, *(name for one in every for name in one.settings.columns)}
    rows = _read(sources, options, catalogue(dataset).labels, sent)
    found = named if number else _round_of(rows, every)
    rows = rows.assign(post_id=_post_ids(rows.id, found))
    unknown, rows = rows.id[rows.post_id.isna()].unique().tolist(), rows.dropna(subset="post_id")
    if rows.empty:
        raise RelookError(
            f"None of these ids, such as {listed(unknown, 3)}, is in round {found.number}. Name "
            "the column of ids with --id COL."
        )
    # A row that nobody has touched is neither a vote nor a skip.
    rows = rows[(rows.given != "") | rows.void].astype({"post_id": "int64"})
    rows["given"] = one_spelling(rows.given, found.answers.given, numbers=False)
    rows["annotator"] = rows.given.map(_names(found, rows.given.unique(), same_as or {}))
    latest = rows.sort_values("label", key=lambda labels: labels != "", kind="stable")
    latest = latest.drop_duplicates(["post_id", "given"], keep="last")
    answers = latest[["post_id", "given", "annotator", "label"]].sort_values(["post_id", "given"])
    new_votes = rounds.add_answers(found, answers, _digest(answers.to_csv(index=False)))
    _rewrite_implications(found, rows)
    receipt = Receipt.of(rounds.find(dataset, found.number), new_votes, unknown)
    return replace(receipt, replaced=new_votes - (receipt.votes - Receipt.of(found).votes))


def _read(
    sources: Sequence[Source], options: Options, labels: list[str], sent: set[str]
) -> pd.DataFrame:
    """id, given (the annotator), label, implication and void, for each vote or empty row."""
    opened = [_without(sent, one) for one in open_sources(sources, options)]
    opened = [one for one in opened if one.table.sheet != "Labels"]
    if all("post_id" in one.table.cells for one in opened):
        options = replace(options, columns={"id": "post_id"} | options.columns)
    report = Report()
    pile = Pile.of(settle(opened, options, True, report), options, report)
    rows = pile.rows[["id", "file"]].join(pile.votes[["annotator", "label"]])
    named = pd.concat([sheet.names("annotator") for sheet in pile.sheets])
    rows = rows.assign(given=rows.annotator.fillna(named), label=rows.label.fillna(""))
    for number, sheet in enumerate(pile.sheets):
        if options.annotator_per_file or sheet.layout.annotator_per_file:
            theirs = (rows.file == number) & (rows.given == "") & (rows.label != "")
            if theirs.any() and [other.stem for other in pile.sheets].count(sheet.stem) > 1:
                raise RelookError(
                    f"Several files are named {sheet.stem!r}. Name each after its annotator."
                )
            rows["given"] = rows.given.mask(theirs, sheet.stem)
        if not (sheet.columns["label"] or sheet.columns["votes"] or sheet.layout.is_tool):
            raise RelookError(f"{sheet.table.title} has no labels. Name them with --label COL.")
    voted = rows.label != ""
    if (rows.given[voted] == "").any():
        raise RelookError(
            "Some answers name no annotator, so a second import could not tell them from new ones. "
            "Fill in an `annotator` column, or pass --annotator COL or --annotator-per-file."
        )
    rows["label"] = one_spelling(rows.label, labels)
    if strange := sorted(set(rows.label[voted]) - set(labels)):
        raise RelookError(
            f"The answers have the label {listed(strange)}, but the dataset has {listed(labels)}. "
            "Rename it with --map FROM=TO; an empty TO makes it a skip."
        )
    void = [row for sheet in pile.sheets for row in sheet.void_rows]
    written = pile.implications.text[~pile.implications.index.duplicated()]
    rows = rows.assign(void=rows.index.isin(void), implication=written.reindex(rows.index).array)
    return rows[rows.id != ""].reset_index(drop=True)


def _without(sent: set[str], one: Opened) -> Opened:
    """A tool or a spreadsheet may have changed the text, and what went out is no answer."""
    cells = one.table.cells.drop(columns=list(sent), errors="ignore")
    cells = cells.rename(columns=dict.fromkeys(WRITTEN, "implication"))
    return replace(one, table=replace(one.table, cells=cells))


def _post_ids(ids: pd.Series, found: Round) -> pd.Series:
    """Also where a spreadsheet has dropped an id's leading zeros or kept its apostrophe."""

    def loose(keys: pd.Series) -> pd.Series:
        return keys.str.lstrip("'").map(label_key)

    keys = found.items.key
    exact, near = pd.Series(keys.index, keys), pd.Series(keys.index, loose(keys))
    matched = ids.map(exact)
    guessed = loose(ids[matched.isna()]).map(near[~near.index.duplicated(keep=False)]).dropna()
    # The id of another post is never a slip.
    real = datasets.known_keys(found.dataset, ids[guessed.index])
    return matched.fillna(guessed[~ids[guessed.index].isin(real)])


def _round_of(rows: pd.DataFrame, every: list[Round]) -> Round:
    """The one that most of the ids fit."""
    fits = {one.number: rows.id[_post_ids(rows.id, one).notna()].nunique() for one in every}
    *earlier, latest = (one for one in every if fits[one.number] == max(fits.values()))
    for one in reversed([*earlier, latest]):
        if _stored(one, rows).all():
            return one
    if rivals := [one.number for one in earlier if _stored(one, rows).any()]:
        raise RelookError(
            f"These posts are in round {latest.number}, but round {rivals[-1]} has some of these "
            "very answers. Say which is meant with --round N."
        )
    return latest


def _stored(found: Round, rows: pd.DataFrame) -> pd.Series:
    votes = rows.assign(post_id=_post_ids(rows.id, found))[rows.label != ""]
    votes = votes.dropna(subset="post_id")[["post_id", "given", "label"]].astype({"post_id": int})
    return votes.merge(found.answers, "left").annotator.notna()


def _names(found: Round, given: Sequence[str], same_as: Mapping[str, str]) -> dict[str, str]:
    """A tool's user 1 in this round need not be its user 1 in the last."""
    earlier = dict(zip(found.answers.given, found.answers.annotator, strict=True))
    if strangers := set(same_as) - set(given):
        raise RelookError(
            f"No annotator here is named {listed(strangers)}. There is {listed(given)}."
        )
    voters = catalogue(found.dataset).index("voters").annotator.cat.categories if same_as else []
    if unknown := set(same_as.values()) - set(voters):
        raise RelookError(
            f"The dataset has no annotator {listed(unknown)}. It has {listed(voters)}."
        )
    if moved := [name for name in same_as if earlier.get(name, same_as[name]) != same_as[name]]:
        raise RelookError(
            f"The votes of {listed(moved)} in this round are stored under another name already."
        )
    names = {name: f"{name} (round {found.number})" for name in given} | dict(same_as) | earlier
    if len(set(names.values())) < len(names) or "" in names.values():
        raise RelookError("Each annotator needs a name of their own.")
    return names


def _rewrite_implications(found: Round, rows: pd.DataFrame) -> None:
    asked = rows.join(found.items.implication_id, on="post_id")
    for row in asked.dropna(subset=["implication", "implication_id"]).itertuples():
        decisions.record(
            *(found.dataset, [row.post_id], Action.REWRITE, row.annotator),
            implication_id=row.implication_id,
            text=row.implication,
            batch=_digest(str((found.id, row.post_id, row.given, row.implication))),
            seen=datasets.revision(found.dataset)[1],
        )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
