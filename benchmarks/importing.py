"""Time `relook import` on synthetic votes: python benchmarks/importing.py [VOTES]"""

import os
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

VOTES_PER_POST = 5


def synthetic_votes(count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    sample = pd.read_csv(str(files("relook.sample_data") / "posts.csv")).text.to_numpy(object)
    ids = np.arange(count // VOTES_PER_POST).astype(str).astype(object)
    texts = rng.choice(sample, len(ids)) + " #" + ids
    posts = pd.DataFrame({"id": ids, "text": texts, "site": rng.choice(["a", "b"], len(ids))})
    votes = posts.loc[posts.index.repeat(VOTES_PER_POST)]
    workers = rng.integers(0, 200, len(votes)) * VOTES_PER_POST + np.arange(len(votes)) % 5
    return votes.assign(
        annotator=[f"w{number}" for number in workers],
        label=rng.choice(["hateful", "offensive", "neither"], len(votes)),
        seconds=rng.integers(1, 60, len(votes)),
    )


def timed(home: Path, *arguments: str) -> float:
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("relook")), *arguments]
    environment = os.environ | {"RELOOK_HOME": str(home), "RELOOK_DATABASE_URL": ""}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main(count: int) -> None:
    votes = synthetic_votes(count)
    lists = votes.groupby(["id", "text", "site"], as_index=False).agg(
        votes=("label", list), annotators=("annotator", list)
    )
    one_label = votes.assign(text=votes.text + votes.annotator)[["text", "label"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        votes.to_csv(folder / "a row per vote.csv", index=False)
        votes.drop(columns="id").to_csv(folder / "a row per vote, no ids.csv", index=False)
        votes.to_json(folder / "a row per vote.jsonl", orient="records", lines=True)
        votes.to_parquet(folder / "a row per vote.parquet", index=False)
        lists.to_json(folder / "lists of votes.jsonl", orient="records", lines=True)
        one_label.to_csv(folder / "one label per post, no ids.csv", index=False)
        for number, file in enumerate(sorted(folder.iterdir())):
            home = folder / str(number)
            seconds = timed(home, "import", str(file), "--dataset", "d")
            print(f"import {count:,} votes, {file.name}: {seconds:.1f} s", flush=True)
        seconds = timed(folder / "1", "export", "d", "--out", str(folder / "out.csv"))
        print(f"export {len(lists):,} posts: {seconds:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
