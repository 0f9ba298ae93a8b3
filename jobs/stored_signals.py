"""Signals as a run stores them, for later runs to stack."""

import numpy as np
import pandas as pd

from relook.core.signals.signal import Signal
from relook.core.store import locks, results, runs
from relook.core.store.datasets import Dataset


def signal_frames(
    signals: list[Signal], post_ids: pd.Index, labels: list[str]
) -> dict[str, pd.DataFrame]:
    rows = [(signal.name, str(signal.about), labels) for signal in signals]
    frames = {"signals": pd.DataFrame(rows, columns=["name", "about", "labels"])}
    for signal in signals:
        outputs = pd.DataFrame(signal.outputs, post_ids, dtype="float32")
        frames[f"signal_{signal.name}"] = outputs.rename(columns=str).reset_index()
    return frames


def earlier_signals(dataset: Dataset, post_ids: pd.Index, labels: list[str]) -> dict[str, Signal]:
    """The latest published signal of each name, with NaN for posts that came after it."""
    newest = {}
    with locks.holding(dataset.workspace, locks.SIGNALS):
        for run in runs.finished(dataset, *runs.SCORING):
            stored_frames = results.of_run(dataset.workspace, run.id, run.prefix)
            for row in stored_frames.read("signals").itertuples():
                if list(row.labels) == labels:
                    newest[row.name] = row.about, stored_frames
    signals = {}
    for name, (about, stored_frames) in newest.items():
        outputs = stored_frames.read(f"signal_{name}").set_index("post_id").reindex(post_ids)
        signals[name] = Signal(name, about, outputs.to_numpy(np.float64))
    return signals
