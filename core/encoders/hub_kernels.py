"""Keeping transformers from downloading native code, which it calls kernels."""

from typing import Any, NoReturn

from transformers.integrations import hub_kernels


def refuse_hub_kernels() -> None:
    """`USE_HUB_KERNELS=0` does not stop those that a model's configuration asks for by name."""
    vars(hub_kernels)["get_kernel_hub"] = _refuse


def _refuse(name: str, **_: Any) -> NoReturn:
    raise ValueError(f"It asks for the code in {name!r}, and Relook runs no downloaded code.")
