"""Commands and servers in real processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

from support.forking import PROCESSES as PROCESSES
from support.forking import Forked

RELOOK = str(Path(sys.executable).with_name("relook"))


def launch(arguments, variables, fresh=False, **streams):
    """Start `relook ...`. It is forked, unless variables are given that libraries may read."""
    command, environment = [RELOOK, *map(str, arguments)], os.environ | variables
    if not (fresh or variables):
        return Forked(command, environment, **streams)
    # A shell starts background commands with Ctrl-C ignored, and children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, env=environment, preexec_fn=heed, **streams)


def cli(*arguments, fresh=False, **variables):
    with NamedTemporaryFile() as out, NamedTemporaryFile() as errors:
        code = launch(arguments, variables, fresh, stdout=out, stderr=errors).wait()
        printed = (Path(file.name).read_text("utf-8") for file in (out, errors))
        return subprocess.CompletedProcess(arguments, code, *printed)


def refusal(*arguments, **variables):
    """The one message with which a command fails."""
    result = cli(*arguments, **variables)
    assert (result.returncode, result.stdout) == (1, "") and "Traceback" not in result.stderr
    assert result.stderr.count("Error: ") == 1
    return result.stderr.partition("Error: ")[2].strip()


def job_processes():
    """Those of the test's workspace, fresh or forked, which are known by their logs."""
    found, logs = [], Path(os.environ["RELOOK_HOME"], "logs")
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(
                Path(f.path).full_match(logs / "[0-9]*") for f in process.open_files() if f.fd == 1
            ):
                found.append(process)
    return found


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
