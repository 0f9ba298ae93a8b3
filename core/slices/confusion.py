"""Which labels annotators give to the same post."""

import numpy as np
import pandas as pd

from relook.core.errors import RelookError
from relook.core.review.current_labels import CurrentLabels
from relook.core.signals.intervals import wilson


def table(current: CurrentLabels) -> pd.DataFrame:
    """Given a vote for `label`, the `rate` at which another on that post is for `other_label`.

    `posts` have both votes. `overall` is the rate if votes had nothing to do with each other.
    """
    counts = current.counts.to_numpy()[current.posts.voters > 1]
    if not len(counts):
        raise RelookError(
            "No post has two votes, so there is no confusion to show. Import each annotator's "
            "votes, or buy more in a round."
        )
    labels, overall, parts = list(current.labels), counts.sum(axis=0) / counts.sum(), []
    for place in np.flatnonzero(overall):
        own = counts[counts[:, place] > 0]
        others, votes = own - np.eye(len(labels), dtype=int)[place], own[:, place].astype(float)
        shares = others / others.sum(axis=1, keepdims=True)
        rate = votes @ shares / votes.sum()
        # Votes on one post are alike, so the sample's size comes from how posts vary.
        variance = votes**2 @ (shares - rate) ** 2 / votes.sum() ** 2
        size = np.full(len(labels), float(len(own)))
        np.divide(rate * (1 - rate), variance, out=size, where=variance > 1e-12)
        low, high = np.clip(wilson(rate, np.minimum(size, votes.sum())), 0, 1)
        pairs = {"label": labels[place], "other_label": labels, "posts": (others > 0).sum(axis=0)}
        rates = {"rate": rate, "low": np.minimum(low, rate), "high": np.maximum(high, rate)}
        parts.append(pd.DataFrame(pairs | rates | {"overall": overall}))
    return pd.concat(parts, ignore_index=True)
