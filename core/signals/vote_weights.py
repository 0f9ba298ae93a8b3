"""A careless annotator's votes count for less in the scores. Labels still count every vote."""

import numpy as np
import pandas as pd

from relook.core.choices import QuestionKind
from relook.core.dataset.snapshot import Snapshot
from relook.core.signals.carelessness import assess
from relook.core.signals.panel import Panel, as_yes_or_no


def votes_owed_to_guessing(snapshot: Snapshot) -> np.ndarray:
    """For each post and label, how much of its votes is guesses.

    Only those who are named as careless lose weight, since the others' estimates are mostly noise.
    It is for a choice alone: on a scale it does not help, and of several answers the verdict rests
    on more than this option.
    """
    votes, owed = snapshot.votes, np.zeros(snapshot.counts.shape)
    if snapshot.question.kind != QuestionKind.CHOICE or not len(votes):
        return owed
    chosen = pd.Index(snapshot.labels).get_indexer(votes.label)
    coding = as_yes_or_no(snapshot.counts.sum().to_numpy(), None)
    who = votes.annotator.astype("category")
    voters = votes[["post_id"]].assign(annotator=who, from_round=votes["round"] > 0)
    people = assess(Panel.of(voters, coding[chosen], coding.mean(axis=0)))
    shares = people.guessing.where(people.careless & (who.cat.categories != "")).fillna(0)
    rows = snapshot.posts.index.get_indexer(votes.post_id)
    np.add.at(owed, (rows, chosen), shares.to_numpy()[who.cat.codes])
    return owed
