"""A dataset's second opinions as users see them."""

from typing import Any

import pandas as pd

from relook.core.dataset.opinion import SWAPPED, Opinion, Subject
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.review.opinions import figures_of
from relook.core.store import opinions, runs
from relook.core.store.datasets import Dataset

COLUMNS = ["name", "about", "covers", "saw_labels", "weight", "flags_added", "flags_removed"]
COLUMNS += ["effect", "doubt"]
WAITING = "It joins the queues with the next ranking or scan."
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
        problem = "Several opinions are on labels" if name is None else f"None is named {name!r}"
        raise RelookError(f"{problem}. There is {listed(by_name)}.", Cure("Choose", "name", "WHO"))
    return by_name[name]


def table(dataset: Dataset) -> pd.DataFrame:
    """One row an opinion, with what it adds to the queues that are on show."""
    run = runs.scoring_run(dataset)
    current = run if run and run.opinions == opinions.live(dataset) else None

    def row(opinion: Opinion) -> dict[str, Any]:
        own = figures_of(current, opinion)
        return own | {
            "name": opinion.name,
            "about": str(opinion.subject),
            "covers": len(opinion.rows)
            - (opinion.rows.get("implication_id", pd.Series()) == SWAPPED).sum(),
            "saw_labels": int(opinion.saw_labels),
            "effect": _effect(own) if own else WAITING,
            "doubt": _doubt(**own["doubt"]) if "doubt" in own else "",
        }

    rows = pd.DataFrame(map(row, every_opinion(dataset)), columns=COLUMNS)
    return rows.astype({"weight": float, "flags_added": "Int64", "flags_removed": "Int64"})


def _effect(figures: dict[str, Any]) -> str:
    if figures["unused_as"]:
        return f"It is left out of the ranking, as {figures['unused_as']}."
    where = "test posts" if figures.get("on_test_posts") else "what it covers"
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
