"""A dataset's second opinions as users see them."""

from typing import Any

import pandas as pd

from relook.core.dataset.opinion import SWAPPED, Opinion, Subject
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.review.current_labels import current_labels
from relook.core.review.opinions import figures_of, is_found_out
from relook.core.store import opinions, runs
from relook.core.store.datasets import Dataset

COLUMNS = ["name", "about", "covers", "saw_labels", "weight", "flags_added", "flags_removed"]
COLUMNS += ["effect", "doubt"]
WAITING = "It joins the queues with the next ranking or scan."
ORPHANED = "Its posts have gone with an undone import. If they came again, add its file again."
IF_SO = "A strong model can do that, but so does one that was trained on these labels."


def every_opinion(dataset: Dataset) -> list[Opinion]:
    return opinions.read(dataset, opinions.live(dataset))


def on_labels(dataset: Dataset, name: str | None) -> Opinion:
    """Without a name, the only one."""
    by_name = {one.name: one for one in every_opinion(dataset) if one.subject == Subject.LABELS}
    if not by_name:
        cure = Cure("Add one", command="opinion add")
        raise RelookError(f"{dataset.name!r} has no second opinion on its labels.", cure)
    if name is None and len(by_name) == 1:
        (name,) = by_name
    if name not in by_name:
        problem = (
            "Several opinions are on labels" if name is None else f"None on labels is {name!r}"
        )
        raise RelookError(f"{problem}. There is {listed(by_name)}.", Cure("Choose", "name", "WHO"))
    return by_name[name]


def table(dataset: Dataset) -> pd.DataFrame:
    """One row an opinion, with what it adds to the queues that are on show."""
    run = runs.scoring_run(dataset)
    current = run if run and run.opinions == opinions.live(dataset) else None

    post_ids = current_labels(dataset).posts.index

    def row(opinion: Opinion) -> dict[str, Any]:
        own = figures_of(current, opinion)
        return own | {
            "name": opinion.name,
            "about": str(opinion.subject),
            "covers": (covers := _covers(opinion, post_ids)),
            "saw_labels": int(opinion.saw_labels),
            "effect": ORPHANED if not covers else _effect(opinion, own) if own else WAITING,
            "doubt": _doubt(**own["doubt"]) if "doubt" in own else "",
        }

    rows = pd.DataFrame(map(row, every_opinion(dataset)), columns=COLUMNS)
    return rows.astype({"weight": float, "flags_added": "Int64", "flags_removed": "Int64"})


def _covers(opinion: Opinion, post_ids: pd.Index) -> int:
    rows = opinion.rows[opinion.rows.post_id.isin(post_ids)]
    if opinion.subject == Subject.LABELS:
        return len(rows)
    return rows.implication_id[rows.implication_id != SWAPPED].nunique()


def _effect(opinion: Opinion, figures: dict[str, Any]) -> str:
    if figures["unused_as"]:
        return f"It is left out of the ranking, as {figures['unused_as']}."
    where = "what it covers"
    if opinion.saw_labels or is_found_out(figures):
        where = "test posts and any others whose labels it never saw"
    added, removed = counted(figures["flags_added"], "flag"), figures["flags_removed"]
    words = (
        f"It has {figures['weight']:.0%} of the say on {where}, "
        f"adds {added} and takes away {removed:,}."
    )
    if foretold := figures.get("foretold"):
        words += " Relook foretells {1:.1%} of the votes there, and {0:.1%} without it.".format(
            *foretold
        )
    return words


def _doubt(words: str, is_sure: bool) -> str:
    if is_sure:
        return f"{words} So it is taken to have seen them, and counts on test posts alone."
    return words and f"{words} {IF_SO}"
