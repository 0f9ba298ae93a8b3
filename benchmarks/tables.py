"""What the benchmarks share: their options, their workspace and printing a table."""

import argparse
import os
from pathlib import Path

import pandas as pd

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
