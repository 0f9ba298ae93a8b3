"""What is known of this machine's GPUs without loading torch, which takes seconds."""

import os
import platform
import re
import shutil
import subprocess

from relook.core.errors import RelookError


def requested_device() -> str:
    """The user's choice, or nothing if Relook is to choose."""
    name = os.environ.get("RELOOK_DEVICE", "").strip().lower()
    if not re.fullmatch(r"|cpu|mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise RelookError(
            f"RELOOK_DEVICE is {name!r}. Set it to cpu, cuda, cuda:N or mps, or unset it."
        )
    return name


def nvidia_cards() -> list[str]:
    """Asked of the driver, since torch would claim memory on them for as long as a worker lives."""
    if not shutil.which("nvidia-smi"):
        return []
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name.strip() for name in visible.split(",") if name.strip() not in ("", "-1")]
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()


def may_use_gpu() -> bool:
    """Whether it is worth loading torch to find out."""
    if name := requested_device():
        return name != "cpu"
    return (platform.system(), platform.machine()) == ("Darwin", "arm64") or bool(nvidia_cards())
