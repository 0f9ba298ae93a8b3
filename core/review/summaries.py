"""A dataset in counts."""

from collections import Counter
from typing import Any

import numpy as np

from relook.core.dataset.questions import YES
from relook.core.dataset.snapshot import UNLABELLED
from relook.core.review.current_labels import current_labels
from relook.core.store import datasets
from relook.core.store.datasets import Dataset


def summary(dataset: Dataset) -> dict[str, Any]:
    """Of its question, but with the decisions on all."""
    own = [current_labels(one) for one in dataset.each_option()]
    decided = Counter[str]()
    for one in dataset.each_part():
        decided += Counter(current_labels(one).posts.status.value_counts().drop("").to_dict())
    decided += Counter(own[0].implications.status)
    counts = _of_question(dataset)
    return {
        "posts": len(own[0].posts),
        "votes": counts["votes"],
        # Unnamed voters count as one annotator.
        "annotators": len(own[0].index("voters").annotator.cat.categories),
        "implications": datasets.implication_count(dataset) - decided["dropped"],
        "labels": counts["labels"],
        "tied": int(np.any([one.posts.tied for one in own], axis=0).sum()),
        "unlabelled": int(
            np.all([one.posts.shown_label == UNLABELLED for one in own], axis=0).sum()
        ),
        "decided": dict(decided.most_common()),
        "questions": of_questions(dataset),
    }


def of_questions(dataset: Dataset) -> dict[str, dict[str, Any]]:
    return {one.name: _of_question(dataset.about(one)) for one in dataset.questions}


def _of_question(dataset: Dataset) -> dict[str, Any]:
    """`labels` counts the posts that have each label or option."""
    question, own = dataset.question, [current_labels(one) for one in dataset.each_option()]
    posts = [one.posts.shown_label.value_counts() for one in own]
    if question.has_several and not question.option:
        labels = {
            one.dataset.question.option: int(n[YES]) for one, n in zip(own, posts, strict=True)
        }
    else:
        labels = {label: int(posts[0][label]) for label in own[0].labels}
    return {"kind": str(question.kind), "votes": int(own[0].posts.voters.sum()), "labels": labels}
