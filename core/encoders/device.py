"""Where tensors live."""

import os
from typing import NamedTuple

import numpy as np
import torch

from relook.core.encoders.hardware import nvidia_cards, requested_device
from relook.core.encoders.memory import gpu_is_full
from relook.core.errors import RelookError

CPU = torch.cpu.get_capabilities()
# oneDNN and torch each keep kernels for a thousand shapes, which can take gigabytes. Nearly every
# batch has new shapes, so only those of the one at hand are worth keeping.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
# cuDNN's attention, which newer cards prefer, builds a plan for each new shape of batch.
torch.backends.cuda.enable_cudnn_sdp(False)


class Choice(NamedTuple):
    device: torch.device
    notice: str = ""  # why a GPU goes unused


def best_device() -> torch.device:
    return choose_device().device


def choose_device() -> Choice:
    """The one in `RELOOK_DEVICE`, else the first GPU that works, else the CPU."""
    if (wanted := requested_device()) == "cpu":
        return Choice(torch.device("cpu"))
    if wanted in ("", "mps") and torch.backends.mps.is_available():
        return Choice(torch.device("mps"))
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    fault = _why_absent(wanted, count)
    for card in (torch.device("cuda", number) for number in range(count)):
        if wanted in ("", "cuda", str(card)) and not (fault := _fault_of(card)):
            # Autocast and the test for bfloat16 look at the current card.
            torch.cuda.set_device(card)
            return Choice(card)
    if wanted:
        raise RelookError(f"RELOOK_DEVICE is {wanted}, but {fault}, or change RELOOK_DEVICE.")
    unused = count or nvidia_cards()
    return Choice(torch.device("cpu"), f"The CPU is in use, because {fault}." if unused else "")


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return {"cpu": "the CPU", "mps": "the Apple GPU"}.get(device.type, device.type)


def _why_absent(wanted: str, cards: int) -> str:
    if wanted == "mps":
        return "torch finds no Apple GPU. Use a Mac that has one"
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} has no CUDA. Install a CUDA build from pytorch.org"
    if not cards:
        return "torch finds no CUDA card. Check the NVIDIA driver and CUDA_VISIBLE_DEVICES"
    return f"the last card is cuda:{cards - 1}. Check CUDA_VISIBLE_DEVICES"


def _fault_of(card: torch.device) -> str:
    """torch counts a card as available even if it has no code for it, so this tries a product."""
    try:
        (torch.ones(2, 2, device=card) @ torch.ones(2, 2, device=card)).cpu()
    except RuntimeError as error:
        # A card that is only full would send hours of training to the CPU.
        if not gpu_is_full(error):
            cause = str(error).partition("\n")[0]
            return (
                f"torch {torch.__version__} cannot run on {device_name(card)} ({cause}). "
                "Install or compile a build of torch for this card"
            )
    return ""


def mixed_precision(device: torch.device, on_cpu: bool = False) -> torch.autocast:
    """bfloat16 on CUDA, or float16 on older cards. With `on_cpu`, also on a CPU that has it."""
    if device.type != "cuda":
        native = device.type == "cpu" and CPU.get("avx512_bf16", False)
        return torch.autocast("cpu", torch.bfloat16, enabled=on_cpu and native)
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda", dtype=torch.bfloat16 if native else torch.float16)


def token_budget(device: torch.device) -> int:
    """Tokens in a padded batch for inference."""
    return 1024 if device.type == "cpu" else 16384


def moved(values: np.ndarray, device: torch.device) -> torch.Tensor:
    """A copy to a CUDA card would otherwise wait for all the work that is queued there."""
    return torch.from_numpy(values).to(device, non_blocking=device.type == "cuda")
