"""How long ten reviewers wait while a job publishes: waits.py HOME [--posts N]

The reviewers are threads of one process, as on the dashboard, and each decides about once a second.
The job, in another process, stores embeddings, publishes a scan and a map, and prunes the old ones.
Set RELOOK_DATABASE_URL to measure PostgreSQL.
"""

import argparse
import multiprocessing
import os
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import synthetic
from tables import show

import relook
from relook.core.store import datasets, decisions, embeddings
from relook.core.store.workspace import open_workspace

REVIEWERS, PUBLICATIONS, EMBEDDED = 10, 3, 100_000


def job(name: str) -> None:
    texts, rng = [uuid.uuid4().hex for _ in range(EMBEDDED)], np.random.default_rng(0)
    embeddings.cached(open_workspace(), "new", texts, lambda new: [rng.random((len(new), 384))])
    for _ in range(PUBLICATIONS):
        synthetic.publish(name)
        relook.prune(name)


def measure(name: str) -> dict[str, str]:
    dataset, logged = datasets.find(open_workspace(), name), len(relook.history(name))
    post_ids = datasets.post_ids(dataset, [str(key) for key in range(10_000)])
    publisher = multiprocessing.get_context("spawn").Process(target=job, args=[name])

    def review(number: int) -> list[float]:
        rng, waits = random.Random(number), []
        while publisher.is_alive():
            time.sleep(rng.uniform(0.5, 1.5))
            post_id, start = rng.choice(post_ids), time.perf_counter()
            decisions.record(dataset, [post_id], "relabel", f"reviewer {number}", label="hostile")
            waits.append(1000 * (time.perf_counter() - start))
        return waits

    publisher.start()
    with ThreadPoolExecutor(REVIEWERS) as pool:
        waits = np.concatenate(list(pool.map(review, range(REVIEWERS))))
    assert publisher.exitcode == 0
    figures = {"Median": 50, "p99": 99, "Worst": 100}
    return {
        "Decisions acknowledged": f"{len(waits):,}",
        "Stored": f"{len(relook.history(name)) - logged:,}",
    } | {title: f"{np.percentile(waits, share):.0f} ms" for title, share in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path, help="a workspace; its dataset is made once")
    parser.add_argument("--posts", type=int, default=1_000_000)
    chosen = parser.parse_args()
    os.environ.update(RELOOK_HOME=str(chosen.home))
    name = synthetic.scanned(chosen.posts)
    show("A decision's wait", pd.Series(measure(name), name=open_workspace().engine.name))
