"""A worker runs one job at a time in each slot: one for each GPU, or one in all without any."""

import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Slot:
    variables: dict[str, str] = field(default_factory=dict)  # for its jobs' processes
    should_stop: Callable[[], bool] = lambda: False


def gpus() -> list[str]:
    """Asked of the driver, since torch would claim memory on them for as long as a worker lives."""
    if not shutil.which("nvidia-smi"):
        return []
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name.strip() for name in visible.split(",") if name.strip() not in ("", "-1")]
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()
