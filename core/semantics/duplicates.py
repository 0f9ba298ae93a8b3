"""Copies and near-copies: they share a fold, and should share a label and a split."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from relook.core.dataset.label_words import in_words
from relook.core.dataset.ratings import at_odds, positions_of
from relook.core.dataset.snapshot import Snapshot
from relook.core.dataset.splits import stages
from relook.core.dataset.votes import tally
from relook.core.dataset.words import words_of
from relook.core.semantics.graph import Graph

NEAR_COSINE = 0.9
NEAR_OVERLAP = 0.8  # the share of the two posts' words that both have
NEARLY = 0.99
LARGEST_FAMILY = 0.05  # of the posts; a larger one, as templates make, would unbalance the folds
STRAYS = 0.1  # of identical posts; if no more are at odds with a label, only those clash
# Copies that differ in these are only near: emoji, antisemitic brackets, and who is addressed.
MARKS = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]|\(\(\(|(?<!(?i:rt) )@\w+")


@dataclass(frozen=True)
class Duplicates:
    """twins, by row: twin, likeness, conflict (of their labels), leaks (across splits), and source:
    the row of a duplicate in an earlier split, be it the twin or another, or else -1.
    """

    twins: pd.DataFrame
    counts: np.ndarray  # each post's votes, with those of its conflicting copies
    reviewed: np.ndarray  # like `counts`: the labels that reviewers gave those copies
    copies: np.ndarray  # how many posts share them; 0 where there is no conflict
    labels: list[str]  # in words

    def describe(self, row: int) -> str:
        chosen = self.labels[self.reviewed[row].argmax()]
        return (
            f"It is one of {self.copies[row]} identical posts with conflicting labels, "
            f"whose votes add up to {tally(self.counts[row], self.labels, quoted=False)}."
        ) + (f" A reviewer chose {chosen} for another." if self.reviewed[row].any() else "")


def near_copies(texts: list[str], graph: Graph) -> pd.DataFrame:
    """Pairs of nodes, in both directions, that share their meaning and most of their words."""
    nodes, places = np.nonzero(graph.cosines >= NEAR_COSINE)
    others = graph.neighbours[nodes, places]
    words = {node: set(words_of(texts[graph.firsts[node]])) for node in {*nodes, *others}}
    overlaps = [
        len(words[one] & words[other]) / max(len(words[one] | words[other]), 1)
        for one, other in zip(nodes, others, strict=True)
    ]
    ends = {"node": np.hstack([nodes, others]), "other": np.hstack([others, nodes])}
    pairs = pd.DataFrame(ends).assign(likeness=np.tile(np.minimum(overlaps, NEARLY), 2))
    return pairs[pairs.likeness >= NEAR_OVERLAP].drop_duplicates()


def families(copies: np.ndarray, graph: Graph, near: pd.DataFrame) -> np.ndarray:
    """For each post, the lowest hash among its copies and near-copies."""
    edges = coo_array((near.likeness, (near.node, near.other)), shape=[len(graph.firsts)] * 2)
    family = pd.Series(copies).groupby(connected_components(edges)[1][graph.node])
    small = family.transform("nunique") <= max(10, LARGEST_FAMILY * len(copies))
    return np.where(small, family.transform("min"), copies)


def find_duplicates(
    snapshot: Snapshot, graph: Graph, near: pd.DataFrame, leaks: bool = True
) -> Duplicates:
    posts = snapshot.posts.reset_index(drop=True).assign(node=graph.node)
    posts["stage"] = stages(posts.split) * leaks
    posts["marks"] = [" ".join(sorted(set(MARKS.findall(text)))) for text in posts.text]
    posts["position"] = positions_of(posts.label, snapshot.labels, snapshot.values)
    # The same words can rightly get another label in another context.
    labelled, same = posts[posts.label != ""], ["node", "context", "marks"]
    positions = labelled.groupby(same).position
    copies = labelled[positions.transform("max") - positions.transform("min") >= 1]
    counts, sizes = snapshot.counts.to_numpy().copy(), np.zeros(len(posts), dtype=np.int64)
    reviewed, usual = np.zeros_like(counts), np.zeros(len(posts), dtype=bool)
    if len(rows := copies.index):
        pools = copies.groupby(same).ngroup()
        chosen = copies.label.where(copies.decided).to_numpy()[:, None] == np.array(snapshot.labels)
        counts[rows] = pd.DataFrame(counts[rows], rows).groupby(pools).transform("sum")
        reviewed[rows] = pd.DataFrame(chosen, rows).groupby(pools).transform("sum") - chosen
        sizes[rows] = pools.map(pools.value_counts())
        usual[rows] = _share_at_odds(copies.label, pools, snapshot) <= STRAYS
        counts[usual], reviewed[usual], sizes[usual] = snapshot.counts.to_numpy()[usual], 0, 0
    twins, names = (
        _twins(posts.assign(usual=usual), near),
        in_words(snapshot.labels, snapshot.question),
    )
    return Duplicates(twins, counts, reviewed, sizes, names)


def _share_at_odds(labels: pd.Series, pools: pd.Series, snapshot: Snapshot) -> np.ndarray:
    """For each post, of the labels in its pool."""
    codes, size = pd.Index(snapshot.labels).get_indexer(labels), len(snapshot.labels)
    given = np.zeros((pools.max() + 1, size))
    np.add.at(given, (pools, codes), 1)
    return (given @ at_odds(size, snapshot.values))[pools, codes] / given.sum(axis=1)[pools]


def _twins(posts: pd.DataFrame, near: pd.DataFrame) -> pd.DataFrame:
    """Each post's most telling duplicate. One stands for all that have its label and split."""
    repeated = posts.node[posts.node.duplicated()].unique()
    same = pd.DataFrame({"node": repeated, "other": repeated})
    identical = _paired(posts, same.assign(likeness=1.0), ["context", "marks"])
    # Marks are left out here, or thousands of replies to different people would all be paired.
    similar = _paired(posts, pd.concat([near, same.assign(likeness=NEARLY)]), ["context"])
    pairs = pd.concat([identical, similar], ignore_index=True)
    pairs["conflict"] = abs(pairs.position - pairs.position_of_twin) >= 1
    pairs["conflict"] &= ~pairs.usual | pairs.usual_of_twin
    pairs["leaks"] = pairs.stage > pairs.stage_of_twin
    order = ["conflict", "likeness", "leaks"]
    pairs = pairs[pairs.conflict | pairs.leaks].sort_values(order, ascending=False, kind="stable")
    sources = pairs[pairs.leaks].drop_duplicates("row").set_index("row").twin
    # Twins stay side by side in the queue.
    pairs = pairs.drop_duplicates("row").assign(family=pairs[["node", "other"]].min(axis=1))
    pairs = pairs.sort_values(["conflict", "family"], ascending=[False, True], kind="stable")
    pairs = pairs.set_index("row")[["twin", *order]]
    return pairs.assign(source=sources.reindex(pairs.index, fill_value=-1))


def _paired(posts: pd.DataFrame, links: pd.DataFrame, shared: list[str]) -> pd.DataFrame:
    """Each post with its linked nodes' first of each label and stage that match in `shared`."""
    facts = posts[["node", *shared, "position", "usual", "stage"]]
    kinds = facts.drop_duplicates().reset_index(names="twin").rename(columns={"node": "other"})
    pairs = facts.reset_index(names="row").merge(links)
    return pairs.merge(kinds, on=["other", *shared], suffixes=("", "_of_twin"))
