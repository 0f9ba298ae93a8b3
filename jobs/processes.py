"""Child processes that cannot outlive their parent, even if it is killed."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relook.core.store.workspace import Workspace


@contextmanager
def child(
    workspace: Workspace, log: Path, module: str, *args: str, **variables: str
) -> Iterator[subprocess.Popen]:
    """Run a module that calls `die_with_parent`, for as long as the block lasts."""
    log.parent.mkdir(mode=0o700, exist_ok=True)
    with log.open("w") as output:
        process = subprocess.Popen(
            # -P keeps files in the working folder from shadowing libraries.
            [sys.executable, "-P", "-m", module, *args],
            env={"HF_HUB_DISABLE_TELEMETRY": "1"} | workspace.environment | variables,
            stdin=subprocess.PIPE,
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
    def wait_for_stdin_to_close() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=wait_for_stdin_to_close, daemon=True).start()
