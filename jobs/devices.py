"""Which device a run works on. It is recorded, since front doors cannot ask torch."""

from functools import cache

from relook.core.encoders.hardware import may_use_gpu
from relook.core.encoders.models import QUICK_ENCODER, SMALL_ENCODER, find_model
from relook.core.errors import RelookError
from relook.jobs.context import RunContext

# torch is imported inside these functions, because a scan without a GPU can do without it.


def use_torch(context: RunContext) -> str:
    """Record torch's device on the run, and return its type."""
    from relook.core.encoders.device import choose_device, device_name

    device, notice = choose_device()
    context.notify(notice)
    context.record(device=device.type, device_name=device_name(device))
    return device.type


def use_cpu(context: RunContext) -> None:
    """A run that uses a GPU for any of its work keeps that one's name."""
    if "device" not in context.provenance:
        context.record(device="cpu", device_name="the CPU")


def quick_encoder(context: RunContext) -> str:
    """MiniLM on torch if that runs on a GPU here, else with 8-bit weights on the CPU.

    The two have different names, so their vectors are never kept or compared together.
    """
    if not has_gpu(context):
        return QUICK_ENCODER
    context.notify(fault := _gpu_encoder_fault())
    return QUICK_ENCODER if fault else SMALL_ENCODER


def has_gpu(context: RunContext) -> bool:
    if not may_use_gpu():
        return False
    from relook.core.encoders.device import choose_device

    device, notice = choose_device()
    context.notify(notice)
    return device.type != "cpu"


@cache  # so that a job's runs agree, and only the first waits for a hub that is out of reach
def _gpu_encoder_fault() -> str:
    from relook.core.encoders.embeddings import embed

    try:
        embed(find_model(SMALL_ENCODER), ["A first post"])
    except RelookError as error:
        return f"Posts are embedded on the CPU. {error}"
    return ""
