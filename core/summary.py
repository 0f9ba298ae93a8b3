"""What a dataset holds."""

from collections import Counter
from typing import Any

from relook.core.catalogue import Catalogue
from relook.core.standing import TIE, UNLABELLED
from relook.core.store import datasets


def summarise(catalogue: Catalogue) -> dict[str, Any]:
    posts = catalogue.posts
    labels = posts.shown_label.value_counts().to_dict()
    decided = Counter(posts.status.value_counts().drop("").to_dict())
    decided += Counter(catalogue.implications.status)
    return {
        "posts": len(posts),
        "votes": int(posts.voters.sum()),
        # Unnamed voters count as one annotator.
        "annotators": len(catalogue.index("voters").annotator.cat.categories),
        "implications": datasets.implication_count(catalogue.dataset) - decided["dropped"],
        "labels": {label: labels[label] for label in catalogue.labels},
        "tied": labels[TIE],
        "unlabelled": labels[UNLABELLED],
        "decided": dict(decided.most_common()),
    }
