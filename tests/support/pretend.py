"""A pretend GPU: a torch device of its own, whose arithmetic the CPU does.

Like a real one, it refuses mixed devices and `.numpy()`, and has its own random numbers. Like MPS,
it refuses float64, and `torch.utils.checkpoint` does not restore those numbers. torch cannot forget
a device, so `plug_in` is for a process of its own.
"""

from contextlib import contextmanager, nullcontext

import torch
from torch.utils import _pytree as pytree
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode

NAME = "pretend"
KEPT = []  # torch drops a registration together with its object
aten = torch.ops.aten
COPIES = (aten.copy_, aten._to_copy, aten.to)
LOOKUPS = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class Backend(backend_registration._DummyBackendModule):
    """What `torch.cuda` is to CUDA."""

    generator = torch.Generator()

    def manual_seed_all(self, seed):
        self.generator.manual_seed(seed)

    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        if values.dtype == torch.float64:
            raise TypeError("The device has no float64")
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset()}
        with torch.inference_mode(values.is_inference()):
            tensor = torch.Tensor._make_wrapper_subclass(
                cls, values.shape, dtype=values.dtype, device=f"{NAME}:0", **layout
            )
        tensor.on_cpu = values
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return compute(operation, *args, **kwargs or {})

    def tolist(self):
        return self.on_cpu.tolist()

    def __deepcopy__(self, memo):
        copy = self.detach().clone()
        is_weight = isinstance(self, torch.nn.Parameter)
        return torch.nn.Parameter(copy, self.requires_grad) if is_weight else copy

    def __reduce_ex__(self, protocol):
        return self.on_cpu.__reduce_ex__(protocol)


class Creation(TorchDispatchMode):
    """Catches `torch.arange(..., device=)` and the like, which have no tensor to dispatch on."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        ours = types or NAME in str(kwargs.get("device"))
        return compute(operation, *args, **kwargs) if ours else operation(*args, **kwargs)


def compute(operation, *args, **kwargs):
    given = [leaf for leaf in pytree.tree_leaves((args, kwargs)) if torch.is_tensor(leaf)]
    # CUDA takes single numbers and indices from the CPU, and nothing else.
    may_mix = operation.overloadpacket in COPIES or (
        operation.overloadpacket in LOOKUPS and isinstance(args[0], OnDevice)
    )
    if not may_mix and any(one.dim() and not isinstance(one, OnDevice) for one in given):
        raise RuntimeError(f"{operation} got tensors on two devices")
    if target := kwargs.get("device"):
        kwargs["device"] = torch.device("cpu")
    args, kwargs = pytree.tree_map_only(OnDevice, lambda one: one.on_cpu, (args, kwargs))
    is_random = torch.Tag.nondeterministic_seeded in operation.tags
    with own_random_numbers() if is_random else nullcontext(), torch._C._DisableAutocast():
        result = operation(*args, **kwargs)
    if target and NAME not in str(target):
        return result
    changed = {
        id(getattr(one, "on_cpu", one)): one for one in given if operation._schema.is_mutable
    }
    return pytree.tree_map_only(
        torch.Tensor, lambda one: changed[id(one)] if id(one) in changed else OnDevice(one), result
    )


@contextmanager
def own_random_numbers():
    cpus = torch.get_rng_state()
    torch.set_rng_state(Backend.generator.get_state())
    yield
    Backend.generator.set_state(torch.get_rng_state())
    torch.set_rng_state(cpus)


def plug_in():
    """From now on, Relook chooses this device."""
    from relook.core.encoders import device

    backend_registration._setup_privateuseone_for_python_backend(NAME, Backend())
    torch.autograd.set_multithreading_enabled(False)
    # `torch.tensor` and attention call these from C++, past any dispatch mode.
    library = torch.library.Library("aten", "IMPL")
    for name, function in {
        "empty_strided": lambda *a, **k: compute(aten.empty_strided.default, *a, **k),
        "empty.memory_format": lambda *a, **k: compute(aten.empty.memory_format, *a, **k),
        "_copy_from": lambda source, target, *_: compute(aten.copy_.default, target, source),
        "_fused_sdp_choice": lambda *_, **__: int(torch.nn.attention.SDPBackend.MATH),
    }.items():
        library.impl(name, function, "PrivateUse1")
    KEPT.extend([library, Creation().__enter__()])
    device.choose_device = lambda: device.Choice(torch.device(NAME, 0))
