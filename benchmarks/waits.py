"""How long ten reviewers wait while a job publishes: waits.py HOME [--posts N] [--importing VOTES]

The reviewers are threads of one process, as on the dashboard, and each decides about once a second.
The job, in another process, stores embeddings, publishes a scan and a map, and prunes the old ones.
With --importing it instead imports that many votes on new posts, as an upload does, and the first
page after it is timed too. Set RELOOK_DATABASE_URL to measure PostgreSQL.
"""

import argparse
import multiprocessing
import os
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import synthetic
from tables import show

import relook
from relook.core.importing.files import File
from relook.core.importing.options import Options
from relook.core.review.current_labels import current_labels
from relook.core.services.importing import import_sources
from relook.core.services.users import User
from relook.core.store import datasets, decisions, embeddings
from relook.core.store.workspace import open_workspace

REVIEWERS, PUBLICATIONS, EMBEDDED = 10, 3, 100_000


def job(name: str) -> None:
    texts, rng = [uuid.uuid4().hex for _ in range(EMBEDDED)], np.random.default_rng(0)
    embeddings.cached(open_workspace(), "new", texts, lambda new: [rng.random((len(new), 384))])
    for _ in range(PUBLICATIONS):
        synthetic.publish(name)
        relook.prune(name)


def importing(name: str, votes: int) -> None:
    rng, first = np.random.default_rng(0), uuid.uuid4().hex
    rows = pd.DataFrame({"id": [f"{first}-{n // 3}" for n in range(votes)]})
    rows = rows.assign(text="A post that is known as " + rows.id, annotator=rows.index % 3)
    file = rows.assign(label=rng.choice(synthetic.LABELS, votes)).to_csv(index=False).encode()
    user = User(open_workspace(), "lead")
    import_sources(user, [File("votes.csv", file)], name, Options(), indexed=True)


def measure(name: str, votes: int) -> dict[str, str]:
    dataset, logged = datasets.find(open_workspace(), name), len(relook.history(name))
    post_ids = datasets.post_ids(dataset, [str(key) for key in range(10_000)])
    work = partial(importing, name, votes) if votes else partial(job, name)
    publisher = multiprocessing.get_context("spawn").Process(target=work)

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
    start = time.perf_counter()
    current_labels(dataset)
    first_page = time.perf_counter() - start
    figures = {"Median": 50, "p99": 99, "Worst": 100}
    return {
        "Decisions acknowledged": f"{len(waits):,}",
        "Stored": f"{len(relook.history(name)) - logged:,}",
        "Reading the labels afterwards": f"{1000 * first_page:.0f} ms",
    } | {title: f"{np.percentile(waits, share):.0f} ms" for title, share in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path, help="a workspace; its dataset is made once")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--importing", type=int, default=0, metavar="VOTES")
    chosen = parser.parse_args()
    os.environ.update(RELOOK_HOME=str(chosen.home))
    name = synthetic.scanned(chosen.posts)
    show(
        "A decision's wait",
        pd.Series(measure(name, chosen.importing), name=open_workspace().engine.name),
    )
