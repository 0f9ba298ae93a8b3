"""Contradicting answers: do a post's answers to different questions go together?

A pattern is an answer that comes with another, or without it, in nearly all posts. This queue is
worked out from the current labels, so it follows every decision and round without a scan.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from relook.core.choices import CONTRADICTIONS, Concern
from relook.core.dataset.questions import NO, NONE, YES, Question
from relook.core.dataset.snapshot import TIE, UNLABELLED
from relook.core.errors import counted
from relook.core.flags.queue import Outcome, Queue, worst_first

LEAST_POSTS = 20  # with the answer that a pattern starts from
MOST_EXCEPTIONS = 0.1  # of those posts
# Were the questions unrelated, there would be at least this many exceptions, and this many times
# as many as there are. Otherwise the other answer is merely common, or merely rare.
LEAST_EXPECTED, TIMES_FEWER = 10, 3


class Answer(NamedTuple):
    question: str
    words: str  # that follow "it has"
    rows: np.ndarray  # of the posts that have it


def score(labels: Mapping[Question, pd.Series]) -> pd.DataFrame:
    """From each question's shown labels, the posts that break a pattern, each with its firmest."""
    post_ids = next(iter(labels.values())).index
    answers = [answer for name in _names(labels) for answer in _answers(name, labels)]
    # A tie is no answer, and breaks no pattern.
    settled = {name: _untied(name, labels) for name in _names(labels)}
    has = _matrix([answer.rows for answer in answers], len(post_ids))
    could = _matrix([np.flatnonzero(rows) for rows in settled.values()], len(post_ids))
    places = [list(settled).index(answer.question) for answer in answers]
    both, among = (has.T @ has).toarray(), (has.T @ could).toarray()[:, places]
    rates = has.sum(axis=0) / np.maximum(could.sum(axis=0)[places], 1)

    # Most posts without a target are harmless, but that says nothing against the mild ones.
    is_seldom = (both < among * rates) & (TIMES_FEWER * (both - 1) <= among * rates)
    by_post = has.tocsr()

    scores, reasons = np.zeros(len(post_ids)), np.full(len(post_ids), "", dtype=object)
    for is_wanted, exceptions, rate in ((True, among - both, 1 - rates), (False, both, rates)):
        holds = (among >= LEAST_POSTS) & (exceptions <= MOST_EXCEPTIONS * among)
        holds &= among * rate >= np.maximum(LEAST_EXPECTED, TIMES_FEWER * exceptions)
        holds &= (exceptions > 0) & np.not_equal.outer(places, places)
        for first, second in zip(*np.nonzero(holds), strict=True):
            one, other, posts = answers[first], answers[second], among[first, second]
            rows = one.rows[settled[other.question][one.rows]]
            rows = rows[np.isin(rows, other.rows) != is_wanted]
            rows = rows[by_post[rows] @ (is_seldom[first] & np.equal(places, places[second])) > 0]
            rows = rows[scores[rows] < (firmness := 1 - exceptions[first, second] / posts)]
            scores[rows] = firmness
            reasons[rows] = _reason(one, other, is_wanted, posts, exceptions[first, second])
    rows = np.flatnonzero(scores)
    items = pd.DataFrame({"score": scores[rows], "flagged": True}, post_ids[rows])
    return worst_first(items.assign(reason=pd.array(reasons[rows], "str")))


def outcome(items: pd.DataFrame, posts: pd.DataFrame, implications: pd.DataFrame) -> Outcome:
    """Its items say themselves whether they are `closed`. One that was mended has no score."""
    return Outcome({Concern.PATTERN: ~items.closed}, (items.score == 0) | items.sent)


def _names(labels: Mapping[Question, pd.Series]) -> list[str]:
    return list(dict.fromkeys(question.name for question in labels))


def _untied(name: str, labels: Mapping[Question, pd.Series]) -> np.ndarray:
    return np.all([shown != TIE for one, shown in labels.items() if one.name == name], axis=0)


def _answers(name: str, labels: Mapping[Question, pd.Series]) -> Iterator[Answer]:
    own = {question: shown for question, shown in labels.items() if question.name == name}
    marks = {f"no answer to “{name}”": np.all([one == UNLABELLED for one in own.values()], axis=0)}
    for question, shown in own.items():
        if question.option:
            marks[f"“{question.option}” for “{name}”"] = shown == YES
        else:
            given = shown.cat.categories.drop([TIE, UNLABELLED])
            marks |= {f"“{label}” for “{name}”": shown == label for label in given}
    if next(iter(own)).has_several:
        marks[f"“{NONE}” for “{name}”"] = np.all([one == NO for one in own.values()], axis=0)
    untied = _untied(name, labels)
    return (Answer(name, words, np.flatnonzero(rows & untied)) for words, rows in marks.items())


def _matrix(columns: list[np.ndarray], posts: int) -> sparse.csc_array:
    ends = np.cumsum([0, *map(len, columns)])
    cells = np.ones(ends[-1], np.int64), np.concatenate(columns), ends
    return sparse.csc_array(cells, shape=(posts, len(columns)))


def _reason(one: Answer, other: Answer, is_wanted: bool, posts: int, exceptions: int) -> str:
    opening = f"Of the {counted(posts, 'post')} with {one.words},"
    if is_wanted:
        return f"{opening} {posts - exceptions:,} have {other.words}. This one does not."
    others = (
        f"only this one and {exceptions - 1:,} more have" if exceptions > 1 else "only this has"
    )
    return f"{opening} {others} {other.words}."


QUEUE = Queue(
    name=CONTRADICTIONS,
    title="Contradicting answers",
    question="Do these answers go together?",
    when_empty="No post breaks a pattern in how the answers go together.",
    score=score,
    outcome=outcome,
    of_question=False,
)
