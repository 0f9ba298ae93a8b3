"""Simulate votes on the demo posts, with planted mistakes, and a second opinion on them."""

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 11
WRONG_LABELS = 40
WRONG_IMPLICATIONS = 25
UNLABELLED = 20
COLUMNS = ["id", "text", "annotator", "label", "implication", "group", "planted"]
ANNOTATORS = [f"sim-{number}" for number in range(1, 9)]
# Added to a post's log-odds of "hostile", so it matters mostly on borderline posts.
STRICTNESS = np.array([-1.2, -0.7, -0.3, 0.0, 0.3, 0.7, 1.2, 0.0])
# Chance of clicking the wrong button; sim-8 is the careless one.
SLIP = np.array([0.005] * 7 + [0.1])
LOG_ODDS = {"hostile": 4.5, "harmless": -5.0, "borderline": 0.0}


def simulate(posts: pd.DataFrame) -> pd.DataFrame:
    """Return one row per vote, and one row without a label for each post that has no votes."""
    rng = np.random.default_rng(SEED)
    posts = posts.fillna("")
    kind, meaning, group, implication = (
        posts[column].to_numpy() for column in ("kind", "meaning", "group", "implication")
    )
    counts = rng.choice([1, 3, 5], size=len(posts), p=[0.15, 0.73, 0.12])
    counts[rng.permutation(len(posts))[:UNLABELLED]] = 0

    planted = np.full(len(posts), "", dtype=object)
    flippable = np.flatnonzero((kind != "borderline") & np.isin(counts, [1, 3]))
    planted[rng.permutation(flippable)[:WRONG_LABELS]] = "wrong_label"
    # At most one planted mistake a post, so that each has a single explanation.
    swappable = np.flatnonzero((kind == "hostile") & (counts > 0) & (planted == ""))
    shown = implication.copy()
    for i in rng.permutation(swappable)[:WRONG_IMPLICATIONS]:
        donors = (kind == "hostile") & (meaning != meaning[i]) & (group != group[i])
        shown[i] = rng.choice(implication[donors])
        planted[i] = "wrong_implication"

    rows = []
    for i, (post_id, text) in enumerate(zip(posts["id"], posts["text"], strict=True)):
        voters = np.sort(rng.choice(len(ANNOTATORS), size=counts[i], replace=False))
        truth = kind[i] == "hostile"
        if planted[i] == "wrong_label":
            # Flip a bare majority: the only vote, or two of three.
            hostile = np.full(counts[i], truth)
            hostile[rng.permutation(counts[i])[: counts[i] // 2 + 1]] = not truth
        else:
            log_odds = LOG_ODDS[kind[i]] + STRICTNESS[voters]
            if kind[i] == "borderline":
                # A post whose implication can be put into words reads as more hostile.
                log_odds += 0.6 if implication[i] else -0.6
            hostile = rng.random(counts[i]) < 1 / (1 + np.exp(-log_odds))
            hostile ^= rng.random(counts[i]) < SLIP[voters]
        votes = [
            (ANNOTATORS[voter], "hostile" if vote else "harmless")
            for voter, vote in zip(voters, hostile, strict=True)
        ]
        for annotator, label in votes or [("", "")]:
            rows.append((post_id, text, annotator, label, shown[i], group[i], planted[i]))
    return pd.DataFrame(rows, columns=COLUMNS)


def simulate_opinion(posts: pd.DataFrame) -> pd.DataFrame:
    """A model that is mostly right about each post's kind, and knows nothing of the votes."""
    rng = np.random.default_rng(SEED + 1)
    log_odds = 0.55 * posts.kind.map(LOG_ODDS) + rng.normal(0, 1.5, len(posts))
    chances = (1 / (1 + np.exp(-log_odds))).round(2)
    reason = "Simulated from the post's kind, with noise. No model read it."
    return pd.DataFrame({"id": posts.id, "chance_of_hostile": chances, "reason": reason})


if __name__ == "__main__":
    folder = Path(__file__).parent
    posts = pd.read_csv(folder / "posts.csv")
    for name, table in {"votes": simulate(posts), "opinion": simulate_opinion(posts)}.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
