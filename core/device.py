"""Where tensors live."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from relook.core.errors import RelookError

CPU = torch.cpu.get_capabilities()


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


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


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)


@contextmanager
def memory_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise RelookError(
            "The GPU has too little free memory for this model. Choose a smaller --encoder, stop "
            "other programs on the GPU, or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
        ) from error
