"""Votes on posts that several people voted on, with any kind of question as yes-or-no ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relook.core.dataset import ratings

MOST_COLUMNS = 8  # beyond which labels share one


@dataclass(frozen=True)
class Panel:
    """Posts and people are numbered from 0, and each array but `even` has a row for each vote."""

    posts: np.ndarray
    people: np.ndarray
    answers: np.ndarray  # booleans, with a column for each yes-or-no question
    even: np.ndarray  # for each column, the chance of yes if every button is as likely
    apart: np.ndarray  # from a round, on whose hard posts people agree less
    size: int  # people

    @classmethod
    def of(cls, votes: pd.DataFrame, answers: np.ndarray, even: np.ndarray) -> Panel:
        """From post_id, annotator (a category, whose order it keeps) and from_round.

        A round asks about the posts whose votes look wrong. Comparing its answers with those votes
        would make both sides look careless, so each side is compared within itself.
        """
        apart, who = votes.from_round.to_numpy(bool), votes.annotator.cat
        posts = pd.factorize(2 * votes.post_id.to_numpy("int64") + apart)[0]
        own = np.bincount(posts)[posts] > 1
        people, answers = who.codes.to_numpy("int64")[own], np.asfortranarray(answers[own])
        return cls(posts[own], people, answers, even, apart[own], len(who.categories))

    def by_person(self, values: Any = None) -> np.ndarray:
        return np.bincount(self.people, values, self.size).astype(float)

    def of_others(self, values: np.ndarray) -> np.ndarray:
        """For each vote, the sum over the other votes on its post."""
        return np.bincount(self.posts, values)[self.posts] - values

    def has_one_colleague(self) -> np.ndarray:
        """When two people differ, only a third can show which of them strays."""
        others = self.of_others(np.ones(len(self.people)))
        who = pd.Series(self.of_others(self.people)).groupby(self.people)
        always = (who.min() == who.max()).reindex(range(self.size), fill_value=False)
        return always.to_numpy() & (self.by_person(others > 1) == 0)

    def expected(self, trust: np.ndarray) -> np.ndarray:
        """From the others' votes alone, the chance of yes from someone who does not guess.

        It is a beta-binomial's forecast, in which a person's vote counts by their `trust`.
        """
        weights, chances = trust[self.people], np.empty(self.answers.shape, "f4", order="F")
        voters = self.of_others(weights**2)
        for own in filter(np.any, (self.apart, ~self.apart)):
            counted = weights * own
            pairs = counted**2 @ voters + 1e-9
            for yes, chance in zip(self.answers.T, chances.T, strict=True):
                base = (counted @ yes + 1) / (counted.sum() + 2)
                gaps = counted * (yes - base)
                others = self.of_others(gaps)
                link = np.clip(gaps @ others / pairs / (base * (1 - base)), 0.01, 0.99)
                np.copyto(chance, base + others / (voters + 1 / link - 1), where=own)
        return chances


def as_yes_or_no(votes: np.ndarray, values: np.ndarray | None) -> np.ndarray:
    """Labels x questions, given each label's `votes`: "is it this one?", or "is it above this?"."""
    if values is not None:
        points = ratings.coarse(values)[0].argmax(axis=1)
        return points[:, None] > np.arange(points.max(initial=0))
    if len(votes) == 2:
        return np.array([[False], [True]])
    places = np.argsort(np.argsort(-votes, kind="stable"))
    return places[:, None] % MOST_COLUMNS == np.arange(min(len(votes), MOST_COLUMNS))
