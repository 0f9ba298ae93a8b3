"""Telling a lack of memory from other faults. Each of torch's libraries has its own words."""

from collections.abc import Iterator
from contextlib import contextmanager

from relook.core.errors import Cure, RelookError

GPU_SIGNS = (
    "OutOfMemoryError",
    "out of memory",  # CUDA's, ROCm's and MPS's
    "_STATUS_ALLOC_FAILED",  # cuBLAS's and cuDNN's
    "CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate",
)
CPU_SIGNS = ("MemoryError", "DefaultCPUAllocator", "Cannot allocate memory", "bad_alloc")
SMALLER = Cure("choose a smaller model", "encoder", "MODEL")


def gpu_is_full(error: BaseException) -> bool:
    return any(sign in repr(error) for sign in GPU_SIGNS)


@contextmanager
def memory_explained() -> Iterator[None]:
    try:
        yield
    except RelookError:
        raise
    except Exception as error:
        if gpu_is_full(error):
            raise RelookError(
                "The GPU has too little free memory for this model. Stop other programs on the "
                "GPU, or set RELOOK_DEVICE=cpu to use the CPU.",
                SMALLER,
            ) from error
        if any(sign in repr(error) for sign in CPU_SIGNS):
            raise RelookError(
                "This machine has too little free memory for this model. Stop other programs.",
                SMALLER,
            ) from error
        raise
