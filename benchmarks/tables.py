"""What the benchmarks share: options, a workspace, timing a command and printing a table."""

import argparse
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

TRAINING = {"seeds": {"type": int, "default": 1}, "encoder": {"help": "in place of the recipe's"}}


def options(
    description: str, parts: list[str], default: list[str], **more: dict
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    parser.add_argument("home", type=Path, help="a workspace; a second run there only adds")
    parser.add_argument("--parts", nargs="+", choices=parts, default=default)
    for name, settings in more.items():
        parser.add_argument(f"--{name}", **settings)
    chosen = parser.parse_args()
    os.environ.update(RELOOK_HOME=str(chosen.home), RELOOK_DATABASE_URL="")
    return chosen


def with_intervals(scores: pd.DataFrame, scale: int, digits: int) -> pd.Series:
    shape = "{:.%df} ({:.%df} to {:.%df})".replace("%d", str(digits))
    ends = (scores[name] * scale for name in ("macro_f1", "low", "high"))
    return pd.Series(map(shape.format, *ends, strict=True), scores.index)


def show(title: str, table: pd.DataFrame) -> None:
    """As Markdown."""
    cells = table.reset_index().astype(object).fillna("")
    rows = [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]
    print(
        f"\n{title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n", flush=True
    )


def timed(command: list[object]) -> dict[str, float]:
    """Its memory is that of all its processes."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        output.seek(0)
        assert not process.returncode, output.read()[-2000:]
    return {"seconds": time.perf_counter() - start, "peak GB": peak / 1e9}
