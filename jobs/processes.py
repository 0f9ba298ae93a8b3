"""Child processes that cannot outlive their parent, even if it is killed."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from relook.core.store.workspace import Workspace

PARENT = "RELOOK_PARENT_PID"  # on Windows the direct parent is a virtual environment's launcher
POLL_SECONDS = 0.05


@contextmanager
def child(
    workspace: Workspace, log: Path, module: str, *args: str, **variables: str
) -> Iterator[subprocess.Popen]:
    """Run a module that calls `die_with_parent`, for as long as the block lasts."""
    log.parent.mkdir(mode=0o700, exist_ok=True)
    variables[PARENT] = str(os.getpid())
    log.write_bytes(b"")
    with log.open("a") as output:  # for appending, since deleting a dataset empties it
        process = subprocess.Popen(
            # -P keeps files in the working folder from shadowing libraries.
            [sys.executable, "-P", "-m", module, *args],
            env={"HF_HUB_DISABLE_TELEMETRY": "1"} | workspace.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
    with process:
        try:
            yield process
        finally:
            process.kill()


def die_with_parent() -> None:
    """By polling: on Windows, a thread that waits on stdin keeps SciPy's DLLs from loading."""

    def watch_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(int(os.environ.get(PARENT, os.getppid())))
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()
