"""A question's columns in an export."""

from functools import reduce

import pandas as pd

from relook.core.dataset.questions import NONE, YES
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.votes import tally

LABELS = ("label", "original_label", "first_label", "majority_label")


def columns(own: list[Snapshot]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those before the user's own columns, and those after. `own` has each option's snapshot."""
    first, more = zip(*map(_of_part, own), strict=True)
    if not own[0].question.option:
        return first[0], more[0]
    options = [snapshot.question.option for snapshot in own]
    return _of_options(first, options), _of_options(more, options)


def named_after(name: str, first: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """For a dataset with several questions."""
    table = first.join(more).filter(regex="^(label|original_label|tied|status|votes_.*|share_.*)$")
    return table.add_prefix(f"{name}_").rename(
        columns={f"{name}_label": name, f"{name}_original_label": f"{name}_original"}
    )


def tallies(own: list[Snapshot]) -> pd.Series:
    """Each post's votes in words."""
    if not own[0].question.option:
        return own[0].tallies()
    options = [snapshot.question.option for snapshot in own]
    rows = zip(own[0].counts.sum(axis=1), *(one.counts[YES] for one in own), strict=True)
    words = [
        f"of {voters}: {tally(counts, options, quoted=False) or NONE}" if voters else ""
        for voters, *counts in rows
    ]
    return pd.Series(words, own[0].posts.index, "str")


def _of_part(snapshot: Snapshot) -> tuple[pd.DataFrame, pd.DataFrame]:
    posts, counts = snapshot.posts, snapshot.counts
    first = posts[["label"]].assign(
        original_label=posts.imported,
        tied=posts.tied.astype(int),
        **posts[["status", "reviewer", "note"]],
    )
    last_round = snapshot.votes.groupby("post_id")["round"].max().reindex(posts.index, fill_value=0)
    source = ("reviewer " + posts.decider).where(posts.decided, "round " + last_round.astype("str"))
    more = counts.div(counts.sum(axis=1), axis=0).add_prefix("share_")
    more = more.assign(
        first_label=posts.imported,
        changed_by=source.where(posts.label != posts.imported, ""),
        majority_label=posts.majority,
    )
    return first.join(counts.add_prefix("votes_")), more


def _of_options(tables: tuple[pd.DataFrame, ...], options: list[str]) -> pd.DataFrame:
    """A label is the list of the options that apply, and none where no option has a label."""
    joined = {}
    for name in tables[0]:
        cells = pd.concat([table[name] for table in tables], axis=1, keys=options)
        if name in LABELS:
            joined[name] = _lists(cells)
        elif name == "tied":
            joined[name] = cells.max(axis=1)
        elif name in (f"votes_{YES}", f"share_{YES}"):
            joined |= dict(cells.add_prefix(name.removesuffix(YES)).items())
        elif not name.startswith(("votes_", "share_")):
            joined[name] = reduce(_firmer, (column for _, column in cells.items()))
    return pd.DataFrame(joined)


def _lists(labels: pd.DataFrame) -> pd.Series:
    rows = zip((labels == YES).to_numpy(), (labels != "").any(axis=1), strict=True)
    options = labels.columns.to_numpy(object)
    lists = [options[applies].tolist() if is_answered else None for applies, is_answered in rows]
    return pd.Series(lists, labels.index, object)


def _firmer(words: pd.Series, others: pd.Series) -> pd.Series:
    """That one option was relabelled says more than that another was kept."""
    return words.mask(words.isin(["", "kept"]) & (others != ""), others)
