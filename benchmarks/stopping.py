"""The early stop, replayed on MD-Agreement's held-back votes: stopping.py DATA WORKSPACE

Four people answer a round through the services that the annotators' page calls.

savings    Votes saved and corrections made, with the early stop and without it
coverage   How often the report's 95% intervals hold the truth, after an early stop
"""

from argparse import Namespace
from itertools import count

import numpy as np
import pandas as pd
from rounds import PANEL, Replay, held
from tables import options, show

import relook
from relook.core.answering import dealing
from relook.core.services import answering, open_workspace
from relook.core.services.users import User

BUDGET = 500
dealing.HAND = BUDGET  # so that a replay takes a few deals, and not hundreds


def answer(replay: Replay, seed: int, stop_early: bool) -> tuple[np.ndarray, pd.DataFrame, float]:
    """The votes bought on each post, the items with the reserves called, and the plan's hope."""
    settings = {"most_votes": PANEL, "seed": seed, "link": True, "stop_early": stop_early}
    plan = relook.plan_round(replay.name, BUDGET, **settings)
    items = pd.concat([plan.items, plan.held_back])
    rows = pd.Series(replay.posts.index.get_indexer(items.key), items.index)
    labels = replay.votes.label.to_numpy().reshape(-1, PANEL)
    bought, tokens = np.zeros(len(labels), int), map(str, count())
    people = [User(open_workspace(), f"person {n}") for n in range(PANEL - replay.start)]
    shared = answering.find(people[0], plan.link.partition("=")[2])
    question, before = str(shared.dataset.question.id), -1
    while bought.sum() > before:
        before = bought.sum()
        for person in people:
            for post_id in answering.deal(person, shared).posts.index:
                label = labels[rows[post_id], replay.start + bought[rows[post_id]]]
                answering.answer(person, shared, post_id, next(tokens), {question: [label]})
                bought[rows[post_id]] += 1
    return bought, items[bought[rows] > 0], plan.expected


def savings(chosen: Namespace) -> None:
    table = {}
    for start in (1, 3):
        replay = Replay(chosen, start)
        for stop_early in (False, True):
            draws = []
            for seed in range(chosen.seeds):
                replay.shuffle(seed)
                with replay.on_a_copy():
                    bought, items, expected = answer(replay, seed, stop_early)
                whole = items.set_index("key").wanted.reindex(replay.posts.index, fill_value=0)
                unlike = replay.labels(bought) != replay.labels(whole.to_numpy())
                figures = {"Votes": bought.sum(), "Posts": len(items)}
                figures["Votes that these would have taken"] = whole.sum()
                figures["Labels that those would have changed"] = unlike.sum()
                figures["Corrections"] = replay.wrong(0) - replay.wrong(bought)
                draws.append(figures | {"The plan expected": expected})
            title = f"From {start}, {'stopping early' if stop_early else 'to the end'}"
            table[title] = pd.DataFrame(draws).mean().round(1)
    show(f"Means of {chosen.seeds} rounds", pd.DataFrame(table).rename_axis("figure"))


def coverage(chosen: Namespace) -> None:
    table = {}
    for start in (1, 3):
        replay, hits = Replay(chosen, start), []
        for seed in range(chosen.replays):
            replay.shuffle(seed)
            with replay.on_a_copy():
                bought, items, _ = answer(replay, seed, True)
                hits.append(held(replay, relook.round_report(replay.name), bought, items))
        table[f"From {start}"] = pd.DataFrame(hits).mean().round(2)
    show(f"Coverage in {chosen.replays} replays", pd.DataFrame(table).rename_axis("interval"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (savings, coverage)}
    counts = {"seeds": {"type": int, "default": 5}, "replays": {"type": int, "default": 100}}
    chosen = options(__doc__, list(parts), list(parts), **counts)
    for name in chosen.parts:
        parts[name](chosen)
