"""Compiling UMAP ahead of the first map, in a process that takes only the time that is spare."""

import gc
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import psutil
from filelock import FileLock

from relook.core.semantics import layout
from relook.core.semantics.graph import Graph
from relook.jobs.processes import child, die_with_parent

if TYPE_CHECKING:  # so that it can run before the store's libraries are installed
    from relook.core.store.workspace import Workspace


@contextmanager
def warming_up(workspace: Workspace) -> Iterator[None]:
    log = workspace.log_file("warm-up")
    with nullcontext() if _mark().exists() else child(workspace, log, "relook.jobs.warm_up"):
        yield


def warm_up() -> None:
    """numba keeps what it compiles for this small map, and later processes load that."""
    mark = _mark()
    with FileLock(f"{mark}.lock"):
        if not mark.exists():
            vectors = np.random.default_rng(0).normal(size=(500, 8)).astype(np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            layout.lay_out(vectors, Graph.of(vectors, np.arange(len(vectors))), seed=0)
            mark.touch()


def _mark() -> Path:
    installed = f"{sys.prefix} {sys.version} {version('numba')} {version('umap-learn')}"
    return Path(os.environ["NUMBA_CACHE_DIR"], f"warm-{zlib.crc32(installed.encode()):08x}")


if __name__ == "__main__":
    die_with_parent()
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    gc.set_threshold(100_000)
    warm_up()
