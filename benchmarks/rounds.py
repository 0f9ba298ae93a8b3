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
from relook.core.rounds.report import Report

PANEL, BATCHES, ADVICE_BUDGET = 5, 5, 300
# The votes that come back, given those that each post wants and a random half of the posts.
RETURNS = {
    "Everything": lambda wanted, half: wanted,
    "Three annotators of four": lambda wanted, half: wanted.clip(max=3),
    "Three annotators of four, then closed": lambda wanted, half: wanted.clip(max=3),
    "One sheet half done": lambda wanted, half: wanted - (half & (wanted > 0)),
    "Half of the posts": lambda wanted, half: wanted * half,
    "Half of the posts, then closed": lambda wanted, half: wanted * half,
}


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
    def on_a_copy(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as home:
            with closing(sqlite3.connect(self.home / "relook.db")) as original:
                original.execute("VACUUM INTO ?", [f"{home}/relook.db"])
            os.environ["RELOOK_HOME"] = home
            yield Path(home)
            os.environ["RELOOK_HOME"] = str(self.home)

    def plan(self, budget: int, seed: int, **settings: object) -> tuple[np.ndarray, pd.DataFrame]:
        """The votes that each post wants, and the plan's items."""
        most = None if settings.get("each") else PANEL
        items = relook.plan_round(self.name, budget, most_votes=most, seed=seed, **settings).items
        wanted = items.set_index("key").wanted.reindex(self.posts.index, fill_value=0)
        return wanted.to_numpy(), items

    def answer(self, bought: np.ndarray) -> None:
        """The first person gives each post's first new vote, and so on."""
        votes = self.known(bought).query("turn >= @self.start")
        rows = votes[["id", "label"]].assign(annotator="person " + votes.turn.astype(str))
        relook.round_answers(self.name, rows)

    @contextmanager
    def with_relook(self, budget: int, seed: int) -> Iterator[tuple[np.ndarray, pd.DataFrame]]:
        """A whole round on a copy of the workspace. Yields the votes bought, and its items."""
        with self.on_a_copy() as home:
            bought, items = self.plan(budget, seed, out=home / "round.csv")
            self.answer(bought)
            yield bought, items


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
        return held(replay, relook.round_report(replay.name), bought, items)


def held(
    replay: Replay, report: Report, bought: np.ndarray, items: pd.DataFrame
) -> dict[str, float]:
    """Whether each of the report's intervals holds the truth."""
    flagged = items[items.role != "control"]
    rest = ~replay.posts.index.isin(flagged.key)
    # As if every other post had been a control.
    each = replay.rng.choice(flagged.wanted, len(rest))
    old, ones = replay.labels(0), replay.ones[np.arange(len(rest)), replay.start + each - 1]
    for_one = (ones - replay.ones[:, replay.start - 1]) / each
    in_the_end = (replay.ones[:, -1] - replay.ones[:, replay.start - 1]) / (PANEL - replay.start)
    pairs = {
        "Votes against flagged posts": (
            report.flagged.against,
            np.abs(old - in_the_end)[~rest].mean(),
        ),
        "Control posts changed": (
            report.control.changed,
            (replay.labels(each) != old)[rest].mean(),
        ),
        "Votes against them": (report.control.against, np.abs(old - for_one)[rest].mean()),
        "Errors that remain": (report.remaining, replay.wrong(bought)),
    }
    hits = {name: float(own.low <= truth <= own.high) for name, (own, truth) in pairs.items()}
    left = report.remaining
    ours, truth = pairs["Votes against flagged posts"]
    return hits | {
        "(the error of the share against flagged posts)": ours.value - truth,
        "(the width for errors, as a share of the truth)": (left.high - left.low)
        / replay.wrong(bought),
    }


def advice(chosen: Namespace) -> None:
    table = {}
    for start in (1, 3):
        replay = Replay(chosen, start, chosen.split)
        for kind in RETURNS if start == 1 else [one for one in RETURNS if "Three" not in one]:
            draws = pd.DataFrame(advised(replay, kind, seed) for seed in range(chosen.seeds))
            errors = (draws["Advice"] / draws["It gave"] - 1).abs()
            within = {"Draws within a third": f"{(errors <= 1 / 3).sum()} of {len(draws)}"}
            table[f"From {start}", kind] = draws.mean().round(1).to_dict() | within
    rows = pd.DataFrame(table).T.rename_axis(["starting votes", "what came back"])
    show(f"Corrections by a second round of {ADVICE_BUDGET} votes", rows)


def advised(replay: Replay, kind: str, seed: int) -> dict[str, float]:
    """The next round is answered in full, by no more people than came if they were too few."""
    replay.shuffle(seed)
    with replay.on_a_copy() as home:
        each = 4 if "Three" in kind else None  # left to itself, a plan here asks for two
        wanted, _ = replay.plan(ADVICE_BUDGET, seed, out=home / "round.csv", each=each)
        bought = RETURNS[kind](wanted, replay.rng.random(len(wanted)) < 0.5)
        replay.answer(bought)
        if "closed" in kind:
            relook.close_round(replay.name)
        report = relook.round_report(replay.name)
        people = int(bought.max()) if bought.max() < wanted.max() else None
        more, items = replay.plan(ADVICE_BUDGET, seed, annotators=people, each=each and people)
    more = np.minimum(more, people - bought) if people else more
    return {
        "Advice": report.next_corrections,
        "Its plan": items.expected.sum(),
        "It gave": replay.wrong(bought) - replay.wrong(bought + more),
    }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (corrections, coverage, advice)}
    counts = {"seeds": {"type": int, "default": 3}, "replays": {"type": int, "default": 50}}
    split = {"default": "test", "help": "of the posts on which advice is replayed"}
    chosen = options(__doc__, list(parts), list(parts), split=split, **counts)
    for name in chosen.parts:
        parts[name](chosen)
