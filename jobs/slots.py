"""A worker runs one job at a time in each slot: one for each GPU, or one in all without any."""

from collections.abc import Callable
from dataclasses import dataclass, field

from relook.core.encoders.hardware import nvidia_cards, requested_device
from relook.jobs.standby import Standby


@dataclass(frozen=True)
class Slot:
    standby: Standby = field(default_factory=lambda: Standby({}))
    should_stop: Callable[[], bool] = lambda: False


ANYWHERE = Slot()  # for the jobs that a command waits for


def slots(should_stop: Callable[[], bool]) -> list[Slot]:
    """A `RELOOK_DEVICE` that names one device leaves one slot, whose jobs inherit it."""
    cards = nvidia_cards() if requested_device() in ("", "cuda") else []
    variables = [{"CUDA_VISIBLE_DEVICES": card} for card in cards] or [{}]
    return [Slot(Standby(own), should_stop) for own in variables]
