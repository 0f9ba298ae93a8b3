"""Identical posts with conflicting labels. They are one text, so their votes are pooled."""

from dataclasses import dataclass

import numpy as np

from relook.core.standing import Standing, tally


@dataclass(frozen=True)
class Conflicts:
    counts: np.ndarray  # each post's votes, with those of its conflicting copies
    copies: np.ndarray  # how many posts share them; 0 where there is no conflict
    labels: list[str]

    def describe(self, row: int) -> str:
        return (
            f"It is one of {self.copies[row]} identical posts with conflicting labels, "
            f"whose votes add up to {tally(self.counts[row], self.labels)}."
        )


def find_conflicts(standing: Standing, groups: np.ndarray) -> Conflicts:
    posts = standing.posts.assign(group=groups)
    # The same words can rightly get another label in another context.
    labelled = posts[posts.label != ""]
    copies = labelled[labelled.groupby(["group", "context"]).label.transform("nunique") > 1]
    pools = standing.counts.loc[copies.index].groupby([copies.group, copies.context])
    counts, sizes = standing.counts.to_numpy().copy(), np.zeros(len(posts), dtype=np.int64)
    if len(copies):
        rows = posts.index.get_indexer(copies.index)
        counts[rows], sizes[rows] = pools.transform("sum"), pools.transform("size")
    return Conflicts(counts, sizes, standing.labels)
