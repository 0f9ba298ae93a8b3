"""What a dataset holds."""

from collections import Counter
from typing import Any

from relook.core.dataset.snapshot import UNLABELLED
from relook.core.review.current_labels import CurrentLabels
from relook.core.store import datasets


def summarise(current_labels: CurrentLabels) -> dict[str, Any]:
    posts = current_labels.posts
    labels = posts.shown_label.value_counts().to_dict()
    decided = Counter(posts.status.value_counts().drop("").to_dict())
    decided += Counter(current_labels.implications.status)
    return {
        "posts": len(posts),
        "votes": int(posts.voters.sum()),
        # Unnamed voters count as one annotator.
        "annotators": len(current_labels.index("voters").annotator.cat.categories),
        "implications": datasets.implication_count(current_labels.dataset) - decided["dropped"],
        "labels": {label: labels[label] for label in current_labels.labels},
        "tied": int(posts.tied.sum()),
        "unlabelled": labels[UNLABELLED],
        "decided": dict(decided.most_common()),
    }
