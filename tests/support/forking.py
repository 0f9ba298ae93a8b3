"""Relook's own processes, forked from one that has loaded the libraries.

A fresh process takes up to ten seconds to load them. A forked one is as separate and as easy to
kill, but its parent is the fork server, and it ignores variables that libraries read on loading.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import warnings
from contextlib import contextmanager
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from unittest import mock

from relook.jobs import processes

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["support.loaded"])
SERVER = forkserver._forkserver  # Python has no public way to share it with its own children


class Forked:
    """As much of `subprocess.Popen` as Relook and its tests use."""

    def __init__(self, args, env, stdin=None, stdout=None, stderr=None, **_):
        """`args` is a command of `relook`, or ends in `-m MODULE ...`. The streams are files."""
        self.args, paths = args, [getattr(file, "name", None) for file in (stdout, stderr)]
        SERVER.ensure_running()
        # A connection takes its file descriptor along to another process.
        given = Connection(os.dup(stdin.fileno())) if hasattr(stdin, "fileno") else None
        task = args, dict(env), given, paths, SERVER._forkserver_authkey
        self.process = PROCESSES.Process(target=_run, args=task)
        self.process.start()
        self.pid = self.process.pid

    @property
    def returncode(self):
        return self.process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self.process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.process.terminate()

    def kill(self):
        self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()


@contextmanager
def children_forked():
    """Jobs and dashboards that this process starts."""
    with mock.patch.object(processes, "subprocess", mock.Mock(subprocess, Popen=Forked)):
        yield


def _run(args, environment, stdin, paths, key):
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if stdin:
        os.dup2(stdin.fileno(), 0)
    for stream, path in enumerate(paths, 1):
        if path:
            os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    if args[0] == sys.executable:
        sys.argv = args[args.index("-m") + 1 :]
        warnings.filterwarnings("ignore", ".* found in sys.modules", RuntimeWarning)
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = args
        SERVER.ensure_running, SERVER._forkserver_authkey = lambda: None, key
        with children_forked():
            runpy.run_path(args[0], run_name="__main__")
