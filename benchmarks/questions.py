"""What a second question adds to a quick scan: questions.py DATA

Each scan is the whole command, map included, in a new workspace. The rescan follows one decision.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from tables import show

import relook

RELOOK = Path(sys.executable).with_name("relook")
SETS = {
    "SBIC dev": ("sbic/SBIC.v2.dev.csv", ["offensiveYN", "sexYN"]),
    "ConvAbuse": ("convabuse/ConvAbuseEMNLPfull.csv", ["is_abuse", "direction"]),
}


def seconds(file: Path, questions: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(RELOOK_HOME=home, RELOOK_DATABASE_URL="")
        relook.import_data(file, "d", label=questions)
        post, taken = relook.export("d").id[0], []
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run([RELOOK, "scan", "d"], check=True, capture_output=True)
            taken.append(time.perf_counter() - start)
            relook.decide("d", post, "contest")
        return taken


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data, rows = parser.parse_args().data, []
    for name, (file, questions) in SETS.items():
        one, two = (seconds(data / file, questions[:count]) for count in (1, 2))
        rows += [(name, *row) for row in zip(("first", "rescan"), one, two, strict=True)]
    table = pd.DataFrame(rows, columns=["set", "scan", "one", "two"]).set_index("set")
    show("A second question", table.assign(ratio=table.two / table.one).round(2))
