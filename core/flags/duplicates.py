"""Copies and near-copies: they share a fold, and should share a label and a split."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from relook.core.flags.folds import words_of
from relook.core.semantics.graph import Graph
from relook.core.standing import Standing, tally

NEAR_COSINE = 0.9
NEAR_OVERLAP = 0.8  # the share of the two posts' words that both have
LARGEST_FAMILY = 0.05  # of the posts; a larger one, as templates make, would unbalance the folds
REVIEWERS_VOTES = 5
EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
HELD_OUT = {"dev": 1, "test": 2}


@dataclass(frozen=True)
class Duplicates:
    """twins, by row: twin, likeness, conflict (of their labels) and leaks (across splits)."""

    twins: pd.DataFrame
    counts: np.ndarray  # each post's votes, with those of its conflicting copies
    copies: np.ndarray  # how many posts share them; 0 where there is no conflict
    labels: list[str]

    def describe(self, row: int) -> str:
        return (
            f"It is one of {self.copies[row]} identical posts with conflicting labels, "
            f"whose votes add up to {tally(self.counts[row], self.labels)}."
        )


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
    pairs = pd.DataFrame(ends).assign(likeness=np.minimum(overlaps * 2, 0.99))
    return pairs[pairs.likeness >= NEAR_OVERLAP].drop_duplicates()


def families(copies: np.ndarray, graph: Graph, near: pd.DataFrame) -> np.ndarray:
    """For each post, the lowest hash among its copies and near-copies."""
    edges = coo_array((near.likeness, (near.node, near.other)), shape=[len(graph.firsts)] * 2)
    family = pd.Series(copies).groupby(connected_components(edges)[1][graph.node])
    small = family.transform("nunique") <= max(10, LARGEST_FAMILY * len(copies))
    return np.where(small, family.transform("min"), copies)


def find_duplicates(standing: Standing, graph: Graph, near: pd.DataFrame) -> Duplicates:
    posts = standing.posts.reset_index(drop=True).assign(node=graph.node)
    posts["stage"] = posts.split.map(HELD_OUT).fillna(0)
    # The same words can rightly get another label in another context, or with other emoji.
    posts["context"] += ["".join(sorted(set(EMOJI.findall(text)))) for text in posts.text]
    labelled = posts[posts.label != ""]
    copies = labelled[labelled.groupby(["node", "context"]).label.transform("nunique") > 1]
    counts, sizes = standing.counts.to_numpy().copy(), np.zeros(len(posts), dtype=np.int64)
    if len(copies):
        chosen = REVIEWERS_VOTES * (copies.label.to_numpy()[:, None] == np.array(standing.labels))
        own = np.where(copies.decided.to_numpy()[:, None], chosen, counts[copies.index])
        pools = pd.DataFrame(own, copies.index).groupby([copies.node, copies.context])
        counts[copies.index], sizes[copies.index] = pools.transform("sum"), pools.transform("size")
    return Duplicates(_twins(posts, near), counts, sizes, standing.labels)


def flag_duplicates(standing: Standing, duplicates: Duplicates) -> pd.DataFrame:
    """score, flagged, reason and twin_id, by post_id. The score is the share of words in common."""
    posts, twins = standing.posts, duplicates.twins
    own, others = posts.iloc[twins.index], posts.iloc[twins.twin]

    def reason(pair: pd.Series, post: pd.Series, twin: pd.Series) -> str:
        faults = [f"is labelled “{twin.label}”"] if pair.conflict else []
        if pair.leaks:
            faults.append(f"is in {twin.split or 'train'}, which gives this {post.split} post away")
        kind = "An identical post" if pair.likeness == 1 else "A near-duplicate"
        return f"{kind} {' and '.join(faults)}."

    reasons = map(reason, *(frame.itertuples() for frame in (twins, own, others)))
    columns = {"score": twins.likeness.to_numpy(float), "flagged": True, "reason": list(reasons)}
    return pd.DataFrame(columns | {"twin_id": others.index}, own.index)


def _twins(posts: pd.DataFrame, near: pd.DataFrame) -> pd.DataFrame:
    """Each post's most telling duplicate. One stands for all that have its label and split."""
    repeated = posts.node[posts.node.duplicated()].unique()
    pairs = pd.concat([near, pd.DataFrame({"node": repeated, "other": repeated, "likeness": 1.0})])
    facts = posts[["node", "context", "label", "stage"]]
    kinds = facts.drop_duplicates().reset_index(names="twin").rename(columns={"node": "other"})
    pairs = facts.reset_index(names="row").merge(pairs)
    pairs = pairs.merge(kinds, on=["other", "context"], suffixes=("", "_of_twin"))
    labelled = (pairs.label != "") & (pairs.label_of_twin != "")
    pairs["conflict"] = labelled & (pairs.label != pairs.label_of_twin)
    pairs["leaks"] = pairs.stage > pairs.stage_of_twin
    order = ["conflict", "likeness", "leaks"]
    pairs = pairs[pairs.conflict | pairs.leaks].sort_values(order, ascending=False, kind="stable")
    # Twins stay side by side in the queue.
    pairs = pairs.drop_duplicates("row").assign(family=pairs[["node", "other"]].min(axis=1))
    pairs = pairs.sort_values(["conflict", "family"], ascending=[False, True], kind="stable")
    return pairs.set_index("row")[["twin", *order]]
