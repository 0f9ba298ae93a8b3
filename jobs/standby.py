"""A job's process, started ahead of its job, so that nobody waits for it to load its libraries."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from relook.jobs import processes

if TYPE_CHECKING:  # a command starts the process before it loads the store itself
    from relook.core.store.workspace import Workspace

POLL_SECONDS = 0.03


class Standby:
    def __init__(self, variables: dict[str, str]) -> None:
        self.variables = variables
        self.waiting: list[tuple[subprocess.Popen, IO[bytes]]] = []

    def prepare(self) -> None:
        if not self.waiting:
            self.waiting.append(self._started(os.environ))

    def dismiss(self) -> None:
        while self.waiting:
            process, order = self.waiting.pop()
            with order, process:
                process.kill()

    @contextmanager
    def executing(self, workspace: Workspace, job_id: int) -> Iterator[subprocess.Popen]:
        """For as long as the block lasts. Each process does one job."""
        if any(process.poll() is not None for process, _ in self.waiting):
            self.dismiss()
        log = processes.emptied(workspace.log_file(job_id))
        process, order = (
            self.waiting.pop() if self.waiting else self._started(workspace.environment)
        )
        with order, processes.killed_afterwards(process):
            order.write(json.dumps([job_id, str(log)]).encode())
            yield process

    def _started(self, environment: Mapping[str, str]) -> tuple[subprocess.Popen, IO[bytes]]:
        # A file, since a pipe as stdin can hang a process on Windows.
        order = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        variables = {**environment, **self.variables}
        return processes.start(["relook.jobs.execute"], variables, stdin=order), order


def wait_for_job() -> int:
    """In the job's process, whose output goes to the job's log from then on."""
    while not os.fstat(0).st_size:
        time.sleep(POLL_SECONDS)
    os.lseek(0, 0, os.SEEK_SET)
    job_id, log = json.loads(os.read(0, 10_000))
    with Path(log).open("ab") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
    return job_id
