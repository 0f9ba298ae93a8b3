"""Where tensors live."""

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on CUDA cards that have it, float16 on older ones, and full precision elsewhere."""
    if device.type != "cuda":
        return torch.autocast("cpu", enabled=False)
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda", dtype=torch.bfloat16 if native else torch.float16)


def token_budget(device: torch.device) -> int:
    """Tokens in a padded batch for inference."""
    return 1024 if device.type == "cpu" else 16384
