"""What a queue is. Each is the `QUEUE` of one file here, which `choices.QUEUES` names.

The dashboard loads those files too, so they import scikit-learn and the like only while scoring.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from operator import or_
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from relook.core.choices import CONTRADICTIONS, QUEUES, Concern
from relook.core.errors import RelookError, listed
from relook.core.signals.signal import About

if TYPE_CHECKING:
    from relook.core.flags.assessment import Assessment


class Outcome(NamedTuple):
    """Of some items: which have each concern open, and which led to more than keeping things."""

    open: dict[Concern, pd.Series]
    acted_on: pd.Series

    @property
    def settled(self) -> pd.Series:
        return ~reduce(or_, self.open.values())


class PostScore(NamedTuple):
    """A queue's score where it is shown for every post: on cards, and in the table of posts."""

    column: str
    flag_column: str
    title: str
    help: str


def label_decided(items: pd.DataFrame, posts: pd.DataFrame, implications: pd.DataFrame) -> Outcome:
    """By any decision on the post's label, or by a reviewer giving its twin the same label."""
    judged = posts[posts.status != ""]
    acted_on = judged.index[(judged.status != "kept") | (judged.shown_label != judged.majority)]
    pairs = items[items.twin_id.isin(judged.index[judged.decided])]
    own, twins = (posts.shown_label.loc[ids].array for ids in (pairs.post_id, pairs.twin_id))
    agreed = items.index.isin(pairs.index[own == twins])
    undecided = ~(items.post_id.isin(judged.index) | agreed)
    return Outcome({Concern.LABEL: undecided}, items.post_id.isin(acted_on) | agreed)


@dataclass(frozen=True)
class Queue:
    """`score` gives the items in the order of review, by post_id or else by implication_id and with
    a post_id. They have score, flagged and reason, and may have twin_id, suggestion and more.

    `outcome` takes stored items, and the posts and implications of `CurrentLabels`.
    `calibration` says how well the scores held up as chances, or what was `lacking` to check them.
    """

    name: str
    title: str
    question: str
    when_empty: str
    score: Callable[[Any], pd.DataFrame]  # of an Assessment, in all that a run scores
    outcome: Callable[[pd.DataFrame, pd.DataFrame, pd.DataFrame], Outcome] = label_decided
    calibration: Callable[[Assessment], dict[str, Any]] | None = None
    score_means: str = ""  # as a percentage; without this it is good only for ranking
    post_score: PostScore | None = None
    columns: tuple[str, ...] = ()  # that `relook.queue` lists besides the usual ones
    words_about: About = About.LABEL  # what the marked words of its posts pull on
    directed: bool = False  # whether its items have a from_label and a to_label
    of_question: bool = True  # if not, the dataset has one for all of its questions
    urgent: bool = True  # if not, it is recommended after all that are


def queue_named(name: str) -> Queue:
    if name not in (names := [*QUEUES, CONTRADICTIONS]):
        raise RelookError(f"{name!r} is not one of {listed(names)}.")
    return import_module(f"relook.core.flags.{name}").QUEUE


def all_queues() -> list[Queue]:
    return [queue_named(name) for name in QUEUES]


def post_scores() -> list[PostScore]:
    return [queue.post_score for queue in all_queues() if queue.post_score]


def worst_first(items: pd.DataFrame) -> pd.DataFrame:
    return items.sort_values("score", ascending=False, kind="stable")
