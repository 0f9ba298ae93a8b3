"""Finding the columns that each hold one annotator's votes, and those that say whose they are."""

import re

import pandas as pd

from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.cells import key
from relook.core.importing.columns import Columns

WHO = r"(?i:annotator|ann|rater|coder|worker|judge|labell?er|vote)"
# A late letter has to stand apart, or `votes` and `raters` would be voters.
WHICH = r"[\s_-]*\d+|[A-Ea-e]|(?<=[a-z])[A-Z]|[\s_-]+[A-Za-z]"
VOTER = re.compile(rf"{WHO}(?P<which>{WHICH})(?P<name> ?\(.+\)|(?: -|:) .+)?")
REMARKS = r"(?i)comment|note|feedback|reason|explanation|confidence|time"


def take_votes(columns: Columns) -> bool:
    cells, voters, annotators = columns.table.cells, _voters(columns), []
    lists = [
        n for n in columns.named("votes", "annotations") if cells[n].str.contains(r"[\[,;|]").any()
    ]
    if lists:
        votes, annotators = lists[:1], columns.named("annotators", "workers", "raters")[:1]
    elif len(voters) < 2:
        return False
    elif answers := _answers_of(voters, columns):
        votes, annotators = answers, list(voters)
    else:
        votes = list(voters)
        votes += _more_voters(votes, columns)
    # Beside a label, they are votes only if that label sums them up.
    given = columns.named("label")
    if given and words_in(cells[given[0]]).isdisjoint(words_in(cells[votes[0]])):
        return False
    if not (lists or annotators) and len(cells) >= 8 and _are_names(cells[votes]):
        columns.doubts["label"] = RelookError(
            f"{listed(votes)} never agree, so they may name who voted.",
            Cure("Choose the columns of votes", "votes", "COL,COL"),
            Cure("Match them with those of names", "annotator", "COL,COL"),
        )
    columns.roles |= {"votes": votes, "annotator": columns["annotator"] or annotators}
    return True


def words_in(column: pd.Series) -> set[str]:
    return {word for cell in column.unique()[:1000] for word in re.findall(r"\w+", cell.casefold())}


def like_votes(votes: list[str], columns: Columns) -> list[str]:
    """The free columns that mostly hold the same labels as these."""
    cells = columns.table.cells
    labels = set().union(*(words_in(cells[name]) for name in votes))
    words = {name: words_in(cells[name]) for name in columns.free if name not in votes}
    return [name for name, own in words.items() if 2 * len(own & labels) > len(own)]


def _voters(columns: Columns) -> dict[str, str]:
    """Each with its number or letter. Of `Rater 1` and `Rater 1 (sure?)`, the plain one votes."""
    matches = [match for name in columns.free if (match := VOTER.fullmatch(name))]
    # Beside `annotator_1` and `annotator_2`, a lone `annotator_n` is their count.
    lettered = [match for match in matches if not match["which"][-1].isdigit()]
    if len(lettered) == 1:
        matches.remove(lettered[0])
    plain = {key(match["which"]) for match in matches if not match["name"]}
    return {
        match[0]: key(match["which"]).lstrip("-")
        for match in matches
        if not match["name"]
        or not (key(match["which"]) in plain or re.search(REMARKS, match["name"]))
    }


def _more_voters(votes: list[str], columns: Columns) -> list[str]:
    """Such as `Rater Kim` or `Rater 3 Kim`, but not `Rater 1 confidence`."""
    theirs = re.compile(rf"(?:{'|'.join(map(re.escape, votes))})(?![^\W_])")
    return [
        name
        for name in like_votes(votes, columns)
        if re.match(rf"{WHO}[\s_\d-]", name) and not theirs.match(name)
        if not re.search(rf"{REMARKS}|mean|avg|count|major|[\s_-]n$", name)
    ]


def _answers_of(voters: dict[str, str], columns: Columns) -> list[str]:
    """Where `rater_1` names who gave `tone_1`, the columns such as `tone_1`."""
    others = {key(name): name for name in columns.free if name not in voters}
    first = next(iter(voters.values()))
    stems = [name.removesuffix(first) for name in others if name.endswith(first)]
    stems = [stem for stem in stems if all(stem + which in others for which in voters.values())]
    plain = [stem for stem in stems if stem in ("label", "annotation", "answer")]
    if not plain and _are_names(columns.table.cells[list(voters)]):
        plain = [stem for stem in stems if not re.search(REMARKS, stem)]
    return [others[plain[0] + which] for which in voters.values()] if len(plain) == 1 else []


def _are_names(cells: pd.DataFrame) -> bool:
    """Votes agree now and then, but nobody is two of a post's annotators."""
    given = cells.head(1000).where(lambda cell: cell != "")
    filled = given.count(axis=1)
    return bool((filled > 1).mean() > 0.5 and (given.nunique(axis=1) == filled).all())
