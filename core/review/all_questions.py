"""Reviewing several questions at once."""

from functools import cached_property

import numpy as np
import pandas as pd

from relook.core.choices import CONTRADICTIONS, QUEUES
from relook.core.flags.contradictions import score
from relook.core.review import queues
from relook.core.review.current_labels import current_labels, sent_posts
from relook.core.review.directions import Direction
from relook.core.review.queues import Progress, Review
from relook.core.store import runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run


class Contradictions(Review):
    """Its items come from the current labels, and not from the run."""

    def __init__(self, dataset: Dataset, run: Run) -> None:
        every = [current_labels(one) for one in dataset.each_part()]
        super().__init__(CONTRADICTIONS, run, every[0])
        items = score({one.dataset.question: one.posts.shown_label for one in every})
        is_allowed = np.all([one.posts.pattern_allowed for one in every], axis=0)
        allowed = every[0].posts.index[is_allowed]
        items = items.reindex(items.index.union(allowed, sort=False)).rename_axis("post_id")
        none = pd.Series(dtype="Int32")
        items = items.assign(score=items.score.fillna(0), flagged=True, suggestion="")
        is_sent = items.index.isin(sent_posts(dataset))
        items = items.assign(sent=is_sent, closed=is_sent | items.index.isin(allowed)).reset_index()
        items = items.assign(implication_id=none, twin_id=none, place=items.index + 1)
        self.items = items.set_axis(pd.Index(items.place, name="rank"))

    @property
    def scored(self) -> int:
        return len(self.items)

    def with_reasons(self, items: pd.DataFrame) -> pd.DataFrame:
        return items

    def _items(self, past_flags: bool) -> pd.DataFrame:
        return self.items


class Joined:
    """One queue of several questions. A post comes once, since one visit settles all its flags."""

    def __init__(self, reviews: list[Review]) -> None:
        self.reviews, self.queue = reviews, reviews[0].queue
        self.scored = sum(one.scored for one in reviews)
        self.directions: list[Direction] = []

    @cached_property
    def progress(self) -> Progress:
        """In posts."""
        raised = pd.concat([one.flags for one in self.reviews]).groupby("post_id")
        settled, acted_on = raised.settled.all(), raised.acted_on.any()
        confirmed = int((settled & acted_on).sum())
        return Progress(len(settled), int(settled.sum()), confirmed, int((~settled).sum()))

    @property
    def worthwhile(self) -> int:
        return min(self.progress.waiting, sum(one.worthwhile for one in self.reviews))

    def open_items(self, past_flags: bool = False, most: int | None = None) -> pd.DataFrame:
        """With the place of each one's review, as `review`."""
        own = [one.open_items(past_flags).iloc[:most] for one in self.reviews]
        return in_turn(own).drop_duplicates("post_id")


def in_turn(lists: list[pd.DataFrame]) -> pd.DataFrame:
    """Flags first. Each list keeps its order, and the one with the highest score to come leads."""
    items = pd.concat(
        one.assign(review=place, best=one.score[::-1].groupby(one.flagged).cummax())
        for place, one in enumerate(lists)
    )
    return items.iloc[np.lexsort([-items.best, ~items.flagged.astype(bool)])].drop(columns="best")


def reviews(dataset: Dataset) -> dict[str, Review]:
    """One question's queues, then those that the dataset has for all of its questions."""
    if not (run := runs.scoring_run(dataset)):
        return {}
    own = queues.reviews(dataset, run)
    if len(dataset.parts) > 1 and (first := runs.scoring_run(dataset.first)):
        shared = queues.reviews(dataset.first, first)
        own |= {name: one for name, one in shared.items() if not one.queue.of_question}
        if len(dataset.questions) > 1:
            kept = queues.memory(dataset)
            if (key := (CONTRADICTIONS, first.id)) not in kept:
                kept[key] = Contradictions(dataset, first)
            own[CONTRADICTIONS] = kept[key]
    return {name: own[name] for name in (*QUEUES, CONTRADICTIONS) if name in own}


def joined(parts: list[Dataset]) -> dict[str, Review | Joined]:
    """The queues of those that have been scanned."""
    every: dict[str, list[Review]] = {}
    for name, review in (pair for part in parts for pair in reviews(part).items()):
        if review.queue.of_question or name not in every:
            every.setdefault(name, []).append(review)
    return {name: Joined(own) if len(own) > 1 else own[0] for name, own in every.items()}
