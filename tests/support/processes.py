"""Commands and servers in real processes."""

import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from relook.core.store import runs

RELOOK = str(Path(sys.executable).with_name("relook"))
# These are forked from a process that has the libraries, which would take each seconds to load.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [f"relook.jobs.pipelines.{kind}" for kind in runs.Kind] + ["relook.core.encoders.embeddings"]
)


def cli(*arguments, **variables):
    command, environment = [RELOOK, *map(str, arguments)], os.environ | variables
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)


def refusal(*arguments, **variables):
    """The one message with which a command fails."""
    result = cli(*arguments, **variables)
    assert (result.returncode, result.stdout) == (1, "") and "Traceback" not in result.stderr
    assert result.stderr.count("Error: ") == 1
    return result.stderr.partition("Error: ")[2].strip()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, seconds=120):
    deadline = time.time() + seconds
    while not (result := condition()):
        assert time.time() < deadline, "timed out"
        time.sleep(0.1)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port, host="127.0.0.1"):
    """Over HTTP, since `serve` also listens for an instant to see whether its port is free."""
    with suppress(OSError), closing(HTTPConnection(host, port, timeout=60)) as probe:
        probe.request("GET", "/_stcore/health")
        with probe.getresponse():
            return True
    return False
