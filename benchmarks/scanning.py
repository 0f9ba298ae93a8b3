"""A quick scan's time and memory, as whole commands: scanning.py DATA WORKSPACE

peer    MD-Agreement against the script in peer.py, and a rescan after 1% new posts
large   200,000 posts, each spliced from two of MD-Agreement's, and a rescan
"""

import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from tables import options, show

import relook

RELOOK = Path(sys.executable).with_name("relook")
LARGE = 200_000


def timed(*commands: list[object]) -> dict[str, float]:
    start, peak = time.perf_counter(), 0
    for command in commands:
        process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        assert not process.returncode, command
    return {"seconds": time.perf_counter() - start, "peak GB": peak / 1e9}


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
        print(f"{name}: {scan.metrics['seconds']}", file=sys.stderr)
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


def large(chosen: Namespace, folder: str) -> None:
    votes, rng = md_agreement(chosen).groupby("id").head(3), np.random.default_rng(0)
    posts = votes.drop_duplicates("id")
    words = posts.text.str.split().tolist()
    firsts, seconds = rng.integers(len(posts), size=(2, LARGE))
    texts = [
        " ".join(words[one][: len(words[one]) // 2 + 1] + words[other][len(words[other]) // 2 :])
        for one, other in zip(firsts, seconds, strict=True)
    ]
    spliced = pd.DataFrame(
        {"id": range(LARGE), "text": texts, "source": posts.id.to_numpy()[firsts]}
    )
    rows = spliced.merge(votes.drop(columns="text").rename(columns={"id": "source"}))
    figures = scan_twice(rows.drop(columns="source"), folder)
    show(f"{LARGE:,} posts", pd.DataFrame(figures).T.round(1).rename_axis("step"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, large)}
    chosen = options(__doc__, list(parts), ["peer"])
    for name in chosen.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](chosen, folder)
