"""A question's votes as a panel, and who in it is careless."""

from functools import lru_cache

import numpy as np
import pandas as pd

from relook.core.dataset.questions import YES
from relook.core.review.current_labels import CurrentLabels, current_labels
from relook.core.signals.carelessness import assess
from relook.core.signals.panel import Panel, as_yes_or_no
from relook.core.store import batches, datasets, indexes
from relook.core.store.datasets import Dataset


def carelessness(current: CurrentLabels) -> pd.DataFrame:
    """By annotator. Of several answers it is the same for each option, and rests on them all."""
    dataset = current.dataset
    return _assessed(dataset.about(dataset.question.whole), current.revision.batches)


def label_columns(current: CurrentLabels, votes: pd.DataFrame) -> np.ndarray:
    """Each vote's place among the labels."""
    return pd.Index(current.labels).get_indexer(votes.label.cat.categories)[votes.label.cat.codes]


@lru_cache(maxsize=8)
def _assessed(dataset: Dataset, batch_ids: tuple[int, ...]) -> pd.DataFrame:
    options = dataset.each_option()
    votes = indexes.read(options[0], batch_ids, "voters")
    if dataset.question.has_several:
        votes = _in_order(votes)
        each = (_in_order(indexes.read(one, batch_ids, "voters")) for one in options)
        answers = np.column_stack([one.label == YES for one in each])
        even = np.full(len(options), 0.5)
    else:
        current = current_labels(dataset)
        coding = as_yes_or_no(current.counts.sum().to_numpy(), current.values)
        answers, even = coding[label_columns(current, votes)], coding.mean(axis=0)
    votes = votes.assign(from_round=_is_from_round(options[0], batch_ids, votes))
    return assess(Panel.of(votes, answers, even)).set_axis(votes.annotator.cat.categories)


def _in_order(votes: pd.DataFrame) -> pd.DataFrame:
    return votes.sort_values(["post_id", "annotator"], kind="stable")


def _is_from_round(dataset: Dataset, batch_ids: tuple[int, ...], votes: pd.DataFrame) -> np.ndarray:
    rounds = [one.id for one in batches.all_batches(dataset) if one.round and one.id in batch_ids]
    with dataset.workspace.reading() as connection:
        asked = batches.posts_named(connection, rounds)
    found, key = votes.post_id.isin(asked).to_numpy(copy=True), ["post_id", "annotator"]
    answers = datasets.record(dataset, asked, batch_ids).votes.query("round > 0")
    found[found] = pd.MultiIndex.from_frame(votes[found][key]).isin(
        pd.MultiIndex.from_frame(answers[key])
    )
    return found
