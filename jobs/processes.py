"""Child processes that cannot outlive their parent, even if it is killed."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import psutil

if TYPE_CHECKING:  # a command starts its job's process before it loads the store itself
    from relook.core.store.workspace import Workspace

PARENT = "RELOOK_PARENT_PID"  # on Windows the direct parent is a virtual environment's launcher
POLL_SECONDS = 0.05


@contextmanager
def child(
    workspace: Workspace, log: Path, module: str, *args: str, **variables: str
) -> Iterator[subprocess.Popen]:
    """Run a module that calls `die_with_parent`, for as long as the block lasts."""
    with emptied(log).open("a") as output:  # for appending, since deleting a dataset empties it
        process = start([module, *args], workspace.environment | variables, output=output)
    with killed_afterwards(process):
        yield process


def start(
    command: list[str],
    environment: dict[str, str],
    stdin: IO | int = subprocess.DEVNULL,
    output: IO | int = subprocess.DEVNULL,
) -> subprocess.Popen:
    """`command` is a module and its arguments."""
    return subprocess.Popen(
        # -P keeps files in the working folder from shadowing libraries.
        [sys.executable, "-P", "-m", *command],
        env={"HF_HUB_DISABLE_TELEMETRY": "1", **environment, PARENT: str(os.getpid())},
        stdin=stdin,
        stdout=output,
        stderr=output,
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


def emptied(log: Path) -> Path:
    log.parent.mkdir(mode=0o700, exist_ok=True)
    log.write_bytes(b"")
    return log


@contextmanager
def killed_afterwards(process: subprocess.Popen) -> Iterator[None]:
    with process:
        try:
            yield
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
