"""Questions that are asked only after some answers to another, such as the kind of a rude post.

Whoever skips one has said that it does not apply. Were that no vote, the one annotator in three
who found a post rude would decide its kind alone.
"""

from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from relook.core.dataset.labels import label_key

FEWEST_SKIPS = 5
SKIPPED, ASKED = 0.95, 0.8  # of the rows after such an answer, and of the others

# By follow-up, the question before it and the answers after which it is skipped.
type Skips = dict[str, tuple[str, list[str]]]


def find(answers: pd.DataFrame, posts: pd.Series, names: Collection[str]) -> Skips:
    """Among `names`. `answers` has a row for each annotator and post, and "" for an empty cell."""
    skips: Skips = {}
    for name in names:
        own = answers[answers[name].notna()]
        is_blank = own[name] == ""
        # Where a post's annotators all skip it or none does, nobody is left to outvote.
        if not (is_blank.groupby(posts).nunique() > 1).any():
            continue
        for other in answers.columns.drop(name):
            given = own[other].mask(own[other] == "")
            shares = is_blank.groupby(given).mean()
            ending = shares.index[shares >= SKIPPED].tolist()
            follows = given.isin(ending)
            is_asked = (~is_blank[given.notna() & ~follows]).mean() >= ASKED
            if is_asked and (follows & is_blank).sum() >= FEWEST_SKIPS:
                skips.setdefault(name, (other, ending))
    return skips


def remembered(readings: Iterable[dict[str, Any]]) -> Skips:
    return {name: skip for one in readings for name, skip in one.get("skips", {}).items()}


def skipped(answers: pd.DataFrame, skips: Skips) -> dict[str, pd.Index]:
    """By follow-up, the rows that say that it does not apply."""
    rows = {}
    for name, (other, ending) in skips.items():
        if name in answers and other in answers:
            keys = set(map(label_key, ending))
            spellings = [one for one in answers[other].dropna().unique() if label_key(one) in keys]
            rows[name] = answers.index[(answers[name] == "") & answers[other].isin(spellings)]
    return rows
