"""Relabel rounds replayed on MD-Agreement's held-back votes: rounds.py DATA WORKSPACE

corrections   Corrections per vote, against ActiveLab, split votes first and random order
coverage      How often the report's 95% intervals hold the figure over every post
advice        What the report says of a next round after partial returns, against what it gives

The truth is the majority of all five votes. A tie keeps the old label.
"""

import os
import sqlite3
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import peer
from flags import fresh, published_votes
from tables import options, show

import relook

PANEL, BATCHES = 5, 5


class Replay:
    """Each post's votes in a random order, of which the first `start` are known."""

    def __init__(self, chosen: Namespace, start: int, split: str = "") -> None:
        votes = published_votes(chosen.data, "MD-Agreement").sample(frac=1, random_state=0)
        votes = votes[votes.split == split] if split else votes
        votes = votes[votes.groupby("id").label.transform("size") == PANEL].drop(columns="split")
        votes = votes.assign(post=pd.factorize(votes.id)[0], turn=votes.groupby("id").cumcount())
        self.home, self.start, self.name = chosen.home, start, f"{split} from {start}".strip()
        self.votes = votes.sort_values(["post", "turn"])
        self.posts = self.votes.drop_duplicates("post").set_index("id")
        if self.name not in set(relook.list_datasets().name):
            fresh(
                self.name, self.votes.query("turn < @start")[["id", "text", "annotator", "label"]]
            )
            relook.scan(self.name)
        self.shuffle(0)

    def shuffle(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        lots = np.where(self.votes.turn < self.start, -1, self.rng.random(len(self.votes)))
        self.votes = self.votes.iloc[np.lexsort([lots, self.votes.post])]
        self.votes = self.votes.assign(turn=np.tile(range(PANEL), len(self.posts)))
        self.ones = (self.votes.label == "1").to_numpy().reshape(-1, PANEL).cumsum(axis=1)

    def labels(self, bought: np.ndarray | int) -> np.ndarray:
        total = np.minimum(self.start + bought + np.zeros(len(self.posts), int), PANEL)
        lead = 2 * self.ones[np.arange(len(total)), total - 1] - total
        return np.where(lead == 0, 2 * self.ones[:, self.start - 1] > self.start, lead > 0)

    def wrong(self, bought: np.ndarray | int) -> int:
        return int((self.labels(bought) != self.labels(PANEL)).sum())

    def known(self, bought: np.ndarray) -> pd.DataFrame:
        return self.votes[self.votes.turn < self.start + bought[self.votes.post]]

    def in_order(self, scores: np.ndarray, budget: int, each: int) -> np.ndarray:
        bought = np.zeros(len(self.posts), int)
        bought[np.lexsort([self.rng.random(len(scores)), scores])[: budget // each]] = each
        return bought

    @contextmanager
    def with_relook(self, budget: int, seed: int) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
        """A whole round on a copy of the workspace. Yields the votes bought, and its items."""
        with tempfile.TemporaryDirectory() as home:
            with closing(sqlite3.connect(self.home / "relook.db")) as original:
                original.execute("VACUUM INTO ?", [f"{home}/relook.db"])
            os.environ["RELOOK_HOME"] = home
            file = Path(home, "round.csv")
            plan = relook.plan_round(self.name, budget, out=file, most_votes=PANEL, seed=seed)
            wanted = pd.read_csv(file, dtype={"post_id": str}).set_index("post_id").votes_wanted
            bought = wanted.reindex(self.posts.index, fill_value=0).to_numpy()
            answers = self.known(bought).query("turn >= @self.start")
            rows = answers[["id", "annotator", "label"]]
            relook.round_answers(self.name, rows, namesakes="different")
            yield bought, plan.items
            os.environ["RELOOK_HOME"] = str(self.home)


def corrections(chosen: Namespace) -> None:
    table = {}
    for start in (1, 3):
        replay = Replay(chosen, start)
        vectors, none = peer.embed(replay.posts.text), np.zeros(len(replay.posts), int)

        def active_lab(bought: np.ndarray, replay: Replay = replay) -> np.ndarray:
            votes = replay.known(bought).astype({"label": int})
            scores = peer.active_lab(votes, vectors)  # noqa: B023
            return np.where(replay.start + bought < PANEL, scores, np.inf)

        first = active_lab(none)
        unanimous = replay.ones[:, start - 1] % start == 0
        for budget in (500, 2000):
            figures = []
            for seed in range(chosen.seeds):
                replay.shuffle(seed)
                spent = {
                    "ActiveLab, two votes each": replay.in_order(first, budget, 2),
                    "Split votes first": replay.in_order(unanimous, budget, 2),
                    "Random order": replay.in_order(none, budget, 2),
                }
                bought = replay.in_order(first, budget // BATCHES, 1)
                for _ in range(BATCHES - 1):
                    bought = bought + replay.in_order(active_lab(bought), budget // BATCHES, 1)
                with replay.with_relook(budget, seed) as (ours, items):
                    spent = {"Relook": ours, "ActiveLab, in five batches": bought} | spent
                gains = {name: replay.wrong(0) - replay.wrong(own) for name, own in spent.items()}
                figures.append(pd.Series(gains | {"Relook's plan expected": items.expected.sum()}))
            table[f"From {start}, {budget:,} votes"] = (
                pd.DataFrame(figures).mean() / budget
            ).round(3)
    show("Corrections per vote", pd.DataFrame(table).rename_axis("method"))


def coverage(chosen: Namespace) -> None:
    table = {}
    for start in (1, 3):
        replay = Replay(chosen, start)
        for budget in (500, 2000):
            hits = [covered(replay, budget, seed) for seed in range(chosen.replays)]
            table[f"From {start}, {budget:,} votes"] = pd.DataFrame(hits).mean().round(2)
    show(f"Coverage in {chosen.replays} replays", pd.DataFrame(table).rename_axis("interval"))


def covered(replay: Replay, budget: int, seed: int) -> dict[str, float]:
    replay.shuffle(seed)
    with replay.with_relook(budget, seed) as (bought, items):
        report = relook.round_report(replay.name)
    flagged = items[items.role != "control"]
    rest = ~replay.posts.index.isin(flagged.key)
    # As if every other post had been a control.
    each = replay.rng.choice(flagged.wanted, len(rest))
    old, ones = replay.labels(0), replay.ones[np.arange(len(rest)), replay.start + each - 1]
    for_one = (ones - replay.ones[:, replay.start - 1]) / each
    pairs = {
        "Control posts changed": (
            report.control.changed,
            (replay.labels(each) != old)[rest].mean(),
        ),
        "Votes against them": (report.control.against, np.abs(old - for_one)[rest].mean()),
        "Errors that remain": (report.remaining, replay.wrong(bought)),
    }
    hits = {name: float(own.low <= truth <= own.high) for name, (own, truth) in pairs.items()}
    left = report.remaining
    return hits | {
        "(its width, as a share of the truth)": (left.high - left.low) / replay.wrong(bought)
    }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (corrections, coverage)}
    counts = {"seeds": {"type": int, "default": 3}, "replays": {"type": int, "default": 50}}
    chosen = options(__doc__, list(parts), list(parts), **counts)
    for name in chosen.parts:
        parts[name](chosen)
