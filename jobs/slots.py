"""A worker runs one job at a time in each slot: one for each GPU, or one in all without any."""

from collections.abc import Callable
from dataclasses import dataclass, field

from relook.core.encoders.hardware import nvidia_cards, requested_device


@dataclass(frozen=True)
class Slot:
    variables: dict[str, str] = field(default_factory=dict)  # for its jobs' processes
    should_stop: Callable[[], bool] = lambda: False


def slots(should_stop: Callable[[], bool]) -> list[Slot]:
    """A `RELOOK_DEVICE` that names one device leaves one slot, whose jobs inherit it."""
    cards = nvidia_cards() if requested_device() in ("", "cuda") else []
    variables = [{"CUDA_VISIBLE_DEVICES": card} for card in cards] or [{}]
    return [Slot(own, should_stop) for own in variables]
