"""A quick scan's time and memory, as whole commands: scanning.py DATA WORKSPACE

peer    MD-Agreement against the script in peer.py, and a rescan after 1% new posts
again   MD-Agreement: ranking after an opinion, scanning after decisions, and the workspace's size
cold    the first map with nothing compiled, as after installing
large   200,000 posts, each spliced from two of MD-Agreement's, and a rescan
million the same with 1,000,000
train   InfoNCE and SharedCon for one epoch, on 50,000 and on 200,000 such posts
"""

import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from tables import options, show, timed

import relook
from relook.core.store.workspace import open_workspace

RELOOK = Path(sys.executable).with_name("relook")
LARGE, RESCANS, IDLE_SECONDS = 200_000, 6, 15


def scan_twice(votes: pd.DataFrame, folder: str) -> dict[str, dict[str, float]]:
    """With no embeddings stored, and again once the last 1% of the posts have come."""
    for name in {"source", "timed"} & set(relook.list_datasets().name):
        relook.delete(name)
    late, figures = pd.factorize(votes.id)[0] % 100 == 0, {}
    for name, rows in {"first scan": votes[~late], "rescan": votes[late]}.items():
        rows.to_csv(file := Path(folder, "part.csv"), index=False)
        start = time.time()
        figures[f"import for the {name}"] = timed([RELOOK, "import", file, "--dataset", "timed"])
        figures[name] = timed([RELOOK, "scan", "timed"])
        scan, _ = relook.runs("timed").tail(2).itertuples()
        print(name, figures[name], scan.metrics["seconds"], file=sys.stderr)
        figures[name]["queues out, with the import"] = scan.finished_at - start
    return figures


def md_agreement(chosen: Namespace) -> pd.DataFrame:
    relook.import_data(sorted(chosen.data.glob("lewidi/MD-Agreement_*")), "source")
    return relook.export("source", "votes")[["id", "text", "annotator", "label"]]


def peer(chosen: Namespace, folder: str) -> None:
    votes = md_agreement(chosen)
    votes[pd.factorize(votes.id)[0] % 100 > 0].to_csv(file := Path(folder, "all.csv"), index=False)
    script = [sys.executable, Path(__file__).with_name("peer.py")]
    # Both sides first compile UMAP, and fetch their models.
    votes.iloc[:25_000].assign(text=votes.text.str[:20]).to_csv(Path(folder, "few.csv"))
    timed([*script, Path(folder, "few.csv")])
    scan_twice(votes.iloc[:1000], folder)
    figures = {"peer": timed([*script, file])} | scan_twice(votes, folder)
    show("MD-Agreement", pd.DataFrame(figures).T.round(1).rename_axis("step"))


def fresh(votes: pd.DataFrame) -> None:
    """As the dataset "timed", with no embeddings stored."""
    for name in {"source", "timed"} & set(relook.list_datasets().name):
        relook.delete(name)
    relook.import_data(votes, "timed")


def by_a_worker(ask: Callable[..., object]) -> dict[str, float]:
    """As from the dashboard: from the request until an idle worker has finished."""
    time.sleep(IDLE_SECONDS)
    start = time.time()
    ask(background=True)
    while relook.runs("timed").finished_at.isna().any():
        time.sleep(0.5)
    return {"seconds": relook.runs("timed").finished_at.max() - start}


def again(chosen: Namespace, folder: str) -> None:
    fresh(md_agreement(chosen))
    scan, database = [RELOOK, "scan", "timed"], open_workspace().database_file
    figures = {"first scan": timed(scan)}
    scores, rng = relook.scores("timed"), np.random.default_rng(0)
    label, file = scores.label.mode()[0], Path(folder, "opinion.csv")
    chances = 0.2 * (scores.label == label) + 0.8 * rng.random(len(scores))
    scores[["id"]].assign(**{f"chance_of_{label}": chances}).to_csv(file, index=False)
    figures["an opinion"] = timed([RELOOK, "opinion", "add", "timed", file, "--name", "made up"])
    for number in range(1, RESCANS + 1):
        relook.decide("timed", relook.queue("timed", "errors", top=20).id.tolist(), "keep")
        figures[f"scan {number} after 20 decisions"] = figure = timed(scan)
        figure["database MB"] = database.stat().st_size / 1e6 if database else np.nan
    with subprocess.Popen([RELOOK, "worker"]) as worker:
        another = partial(relook.add_opinion, "timed", file, "made up")
        scores[["id"]].assign(**{f"chance_of_{label}": chances**2}).to_csv(file, index=False)
        figures["an opinion, by a worker"] = by_a_worker(another)
        relook.decide("timed", relook.queue("timed", "errors", top=20).id.tolist(), "keep")
        figures["a scan after 20 decisions, by a worker"] = by_a_worker(
            partial(relook.scan, "timed")
        )
        worker.terminate()
    table = pd.DataFrame(figures).T
    table["percent of the first"] = 100 * table.seconds / table.seconds.iloc[0]
    show("MD-Agreement", table.round(1).rename_axis("step"))


def cold(chosen: Namespace, folder: str) -> None:
    fresh(md_agreement(chosen))
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        timed([RELOOK, "scan", "timed"])
    queues, drawn = relook.runs("timed").finished_at
    show("After installing", pd.Series({"From the queues to the map": f"{drawn - queues:.0f} s"}))


def spliced_votes(chosen: Namespace, count: int) -> pd.DataFrame:
    votes, rng = md_agreement(chosen).groupby("id").head(3), np.random.default_rng(0)
    posts = votes.drop_duplicates("id")
    words = posts.text.str.split().tolist()
    firsts, seconds = rng.integers(len(posts), size=(2, count))
    texts = [
        " ".join(words[one][: len(words[one]) // 2 + 1] + words[other][len(words[other]) // 2 :])
        for one, other in zip(firsts, seconds, strict=True)
    ]
    spliced = pd.DataFrame(
        {"id": range(count), "text": texts, "source": posts.id.to_numpy()[firsts]}
    )
    rows = spliced.merge(votes.drop(columns="text").rename(columns={"id": "source"}))
    return rows.drop(columns="source")


def large(chosen: Namespace, folder: str, count: int = LARGE) -> None:
    figures = scan_twice(spliced_votes(chosen, count), folder)
    show(f"{count:,} posts", pd.DataFrame(figures).T.round(1).rename_axis("step"))


def million(chosen: Namespace, folder: str) -> None:
    large(chosen, folder, 1_000_000)


def train(chosen: Namespace, folder: str) -> None:
    figures = {}
    for count in (LARGE // 4, LARGE):
        fresh(spliced_votes(chosen, count))
        timed([RELOOK, "scan", "timed"])
        for method in ("sharedcon", "infonce"):
            command = [RELOOK, "train", "timed", "--method", method, "--epochs", 1]
            figures[f"{method}, {count:,} posts"] = timed(command)
    show("Training", pd.DataFrame(figures).T.round(1).rename_axis("step"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, again, cold, large, million, train)}
    chosen = options(__doc__, list(parts), ["peer"])
    for name in chosen.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](chosen, folder)
