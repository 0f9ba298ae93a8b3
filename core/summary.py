"""What a dataset holds."""

from typing import Any

import pandas as pd

from relook.core.standing import Standing


def summarise(standing: Standing) -> dict[str, Any]:
    posts, annotators = standing.posts, standing.votes.annotator
    labels = posts.label.value_counts()
    statuses = pd.concat([posts.status, standing.implications.status])
    return {
        "posts": len(posts),
        "votes": len(annotators),
        # Unnamed voters count as one annotator.
        "annotators": annotators.nunique(),
        "implications": len(standing.live_implications),
        "labels": {label: int(labels.get(label, 0)) for label in standing.labels},
        "tied": int(posts.tied.sum()),
        "unlabelled": int(((posts.label == "") & ~posts.tied).sum()),
        "decided": statuses[statuses != ""].value_counts().to_dict(),
    }
