"""From what a user asks to slice by, to its table."""

from collections.abc import Collection, Sequence

import pandas as pd

from relook.core.browsing import topics
from relook.core.browsing.posts import scored
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.cells import key
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.queues import current_run
from relook.core.slices import confusion, groups, odd_batches, partitions, people, rates, terms
from relook.core.store import runs
from relook.core.store.indexes import MOST_VALUES

TOPIC, LABEL, BATCH, TERM, CONFUSION = OWN = ("topic", "label", "batch", "term", "confusion")
ANNOTATOR = "annotator:"
COLUMN = "column:"  # needed only before a name that would mean something else
SMALLEST_GROUP = 5  # people
MOST_TERMS = 200
SHOW_SMALLER = Cure("If their votes need not stay private, lower the limit", "smallest-group", "N")


def ways(current: CurrentLabels) -> list[str]:
    """All that this dataset can be sliced by."""
    own = [
        COLUMN + name if name in OWN or name.startswith((ANNOTATOR, COLUMN)) else name
        for name in partitions.columns(current)
    ]
    return [*OWN, *own, *(ANNOTATOR + name for name in _groups(current))]


def table(current: CurrentLabels, by: str, wanted: Sequence[str], smallest: int) -> pd.DataFrame:
    if wanted and by != TERM:
        raise RelookError("Terms are only for slicing by term.", Cure("Do that", "by", TERM))
    if smallest < 2:
        raise RelookError("The smallest group has to be 2 or more, as one person is no group.")
    run = runs.scoring_run(current.dataset)
    if by == CONFUSION:
        return confusion.table(current)
    if by.startswith(ANNOTATOR):
        return _by_annotator(current, by.removeprefix(ANNOTATOR), smallest)
    if by == BATCH:
        kinds = {one.batch: one.kind for one in odd_batches.find(current, run)}
        rows = rates.table(current, run, partitions.by_batch(current, kinds))
        rows.insert(1, "unlike_others", rows.slice.map(kinds).astype("str").fillna(""))
        return rows
    rows = rates.table(current, run, _slices(current, by, wanted))
    if by == LABEL:
        return rows[~rows.measure.isin([rates.LABEL, rates.RATING])].reset_index(drop=True)
    return rows


def hidden_words(hidden: Sequence[str], smallest: int) -> str:
    return f"Groups of fewer than {smallest} people are hidden: {listed(hidden)}."


def _slices(current: CurrentLabels, by: str, wanted: Sequence[str]) -> rates.Slices:
    if by == TOPIC:
        return partitions.by_topic(current, current_run(current.dataset))
    if by == LABEL:
        return partitions.by_label(current)
    if by == TERM:
        return terms.own(current, _checked(wanted)) if wanted else terms.shortcuts(current)
    columns = partitions.columns(current)
    if (name := _meant(by.removeprefix(COLUMN), columns)) in columns:
        return partitions.by_column(columns[name])
    if name in _groups(current):
        cure = Cure("Compare their groups", "by", ANNOTATOR + name)
        raise RelookError(f"{name!r} describes annotators, and not posts.", cure)
    raise RelookError(
        f"The posts have no column {name!r} with numbers or at most {MOST_VALUES:,} values. "
        f"Slice by one of {listed(ways(current))}."
    )


def _meant(name: str, columns: Collection[str]) -> str:
    """A nested column may go without the names of what holds it, where that is clear."""
    fits = [one for one in columns if key(name) in (key(one), key(one.rpartition(".")[2]))]
    return fits[0] if len(fits) == 1 else name


def _checked(wanted: Sequence[str]) -> list[str]:
    own = list(dict.fromkeys(term.strip() for term in wanted))
    if not all(term.strip('"“” ') for term in own):
        raise RelookError("A term is empty. Give a word or a phrase.")
    if len(own) > MOST_TERMS:
        raise RelookError(f"That is {len(own):,} terms. Give at most {MOST_TERMS} at a time.")
    return own


def _by_annotator(current: CurrentLabels, name: str, smallest: int) -> pd.DataFrame:
    """A hidden group is not among the others either, or it could be worked out by subtracting."""
    every = _groups(current)
    if (name := _meant(name, every)) not in every:
        raise RelookError(
            f"No column {name!r} parts named annotators into 2 to {people.MOST_GROUPS} groups. "
            + (f"There is {listed(every)}." if every else "Import their votes with such a column.")
        )
    sizes = every[name].value_counts(sort=False)
    hidden = sizes.index[sizes < smallest].tolist()
    shown = every[name].cat.remove_categories(hidden).dropna()
    if shown.nunique() < 2:
        cause = f"{hidden_words(hidden, smallest)} That leaves nothing to compare."
        raise RelookError(cause, SHOW_SMALLER)
    run = runs.scoring_run(current.dataset)
    rows = groups.table(current, shown, scored(current, run).topic.to_numpy(), smallest)
    names = topics.names(current.dataset, run) if run else {}
    rows.insert(2, "name", rows.topic.map(names).astype("str").fillna(""))
    if rows.empty:
        raise RelookError(
            f"The groups of {name!r} cannot be compared, as fewer than {smallest} people of each "
            "voted on the same posts as another group. Have them label some posts in common."
        )
    rows.attrs["hidden"] = hidden
    return rows


def _groups(current: CurrentLabels) -> dict[str, pd.Series]:
    return people.groups(current.dataset, current.revision.batches)
