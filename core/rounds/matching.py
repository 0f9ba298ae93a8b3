"""Which round, and which of its posts, a file's answers are about."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from relook.core.dataset.labels import label_key
from relook.core.errors import Cure, RelookError, listed
from relook.core.store import datasets
from relook.core.store.rounds import Round


@dataclass(frozen=True)
class Match:
    """`read_answers`' rows, with a post_id where the round has the post."""

    round: Round
    rows: pd.DataFrame

    @classmethod
    def of(cls, round_: Round, rows: pd.DataFrame) -> Match:
        """Also where a spreadsheet has dropped leading zeros or kept an apostrophe."""

        def loose(keys: pd.Series) -> pd.Series:
            return keys.str.lstrip("'").map(label_key)

        keys, ids = round_.items.key, rows.id.drop_duplicates()
        exact, near = pd.Series(keys.index, keys), pd.Series(keys.index, loose(keys))
        matched = ids.map(exact)
        guessed = loose(ids[matched.isna()]).map(near[~near.index.duplicated(keep=False)]).dropna()
        # The id of another post is never a slip.
        real = datasets.known_keys(round_.dataset, ids[guessed.index])
        matched = matched.fillna(guessed[~ids[guessed.index].isin(real)])
        return cls(round_, rows.assign(post_id=rows.id.map(matched.set_axis(ids))))

    @cached_property
    def known(self) -> pd.DataFrame:
        return self.rows.dropna(subset="post_id").astype({"post_id": "int64"})

    @property
    def unknown(self) -> list[str]:
        return self.rows.id[self.rows.post_id.isna()].unique().tolist()

    @cached_property
    def ids_by_file(self) -> dict[str, set[str]]:
        return {str(file): set(ids) for file, ids in self.known.groupby("file").id}

    @cached_property
    def stored(self) -> pd.Series:
        """Whether the round has had each of the votes before."""
        votes = self.known[self.known.label != ""]
        return rows_in(votes, self.round.history[["post_id", "given", "question_id", "label"]])


def match(every: list[Round], rows: pd.DataFrame, number: int | None, likely: int | None) -> Match:
    """With the round of this `number`, or else the one that most of the ids fit."""
    matches = {one.number: Match.of(one, rows) for one in every}
    chosen = matches[number] if number else _best(list(matches.values()), likely)
    for other in matches.values():
        _refuse_files_of(other, chosen)
    if chosen.known.empty:
        where = f"round {number}" if number else "any round"
        raise RelookError(
            f"None of these ids, such as {listed(chosen.unknown, 3)}, is in {where}.",
            Cure("Name the column of ids", "id", "COL"),
        )
    return chosen


def rows_in(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    """Whether each row is among the others, going by their columns."""
    found = pd.MultiIndex.from_frame(rows[others.columns]).isin(pd.MultiIndex.from_frame(others))
    return pd.Series(found, rows.index)


def _best(matches: list[Match], likely: int | None) -> Match:
    most = max(one.known.id.nunique() for one in matches)
    best = [one for one in reversed(matches) if one.known.id.nunique() == most]
    first, *others = best = sorted(best, key=lambda one: one.round.number != likely)
    for one in best:
        if one.stored.all():
            return one
    if rivals := [one.round.number for one in others if one.stored.any()]:
        raise RelookError(
            f"These posts are in round {first.round.number}, but round {rivals[0]} has some of "
            "these very answers.",
            Cure("Say which is meant", "round", "N"),
        )
    return first


def _refuse_files_of(other: Match, chosen: Match) -> None:
    """Rounds may share posts, whose answers would otherwise be stored in both."""
    fitting = chosen.ids_by_file
    if files := [file for file, ids in other.ids_by_file.items() if ids > fitting.get(file, set())]:
        number = other.round.number
        raise RelookError(
            f"The posts in {listed(files, 5)} are round {number}'s, not round "
            f"{chosen.round.number}'s.",
            Cure("Add each round's files on their own, and these", "round", str(number)),
        )
