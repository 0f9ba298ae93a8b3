"""The orders in which a budget is spent. They depend only on a queue's scores and labels.

Each takes a queue's open items, and gives cases: post_id, implication_id (0 for a label), and
owner_id, which is the post that the implication was written for.
"""

import numpy as np
import pandas as pd

CASE = ["post_id", "implication_id", "owner_id"]
RANDOM_SHARE = 0.3  # of the budget
SWAPPED_SHARE = 0.15  # of the budget for implications, and a part of the random share
SEED = 7_140_623


def by_doubt(items: pd.DataFrame) -> pd.DataFrame:
    """An answer can clear a flag or raise one, on a post of any label.

    So each label's flagged posts and its other posts take turns, worst first. A group's nth post
    has the priority score / n, which gives few turns to a group where nothing is in doubt.
    """
    items = items.sort_values("score", ascending=False, kind="stable")
    groups = [name for name in ("from_label", "flagged") if name in items]
    place = items.groupby(groups, dropna=False).cumcount() + 1
    return _cases(items.iloc[np.argsort(-(items.score / place).to_numpy(), kind="stable")])


def at_random(items: pd.DataFrame, seed: int = SEED) -> pd.DataFrame:
    """Each id has its own lot, so the order is the same after an interruption or a decision."""
    cases = _cases(items)
    ids = cases.implication_id.where(cases.implication_id > 0, cases.post_id).to_numpy()
    lots = pd.util.hash_array(ids.astype("uint64") + np.uint64(seed << 32))
    return cases.iloc[np.argsort(lots, kind="stable")]


def swapped(items: pd.DataFrame) -> pd.DataFrame:
    """Random posts, each with the implication of the next."""
    cases = at_random(items, SEED + 1)
    cases = cases.assign(post_id=np.roll(cases.post_id, 1))
    return cases[cases.post_id != cases.owner_id]


def _cases(items: pd.DataFrame) -> pd.DataFrame:
    cases = items.assign(implication_id=items.implication_id.fillna(0), owner_id=items.post_id)
    return cases[CASE].astype("int64").reset_index(drop=True)
