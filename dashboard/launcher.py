"""Starting the dashboard's process."""

import errno
import json
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from relook.core.errors import RelookError
from relook.core.services import Workspace
from relook.dashboard.access import Access
from relook.jobs.processes import child


def check_port(port: int, access: Access) -> None:
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        socket.create_server((access.host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} is taken. Stop what uses it, or pass another with --port."
        else:
            message = f"Cannot listen on {access.host}: {error.strerror}. Check --host and --port."
        raise RelookError(message) from error


@contextmanager
def dashboard(
    workspace: Workspace, port: int, access: Access
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Serve while the block lasts. Yields the address, and a check that raises if it has died."""
    access.check()
    check_port(port, access)
    log, arguments = workspace.log_file(f"dashboard-{port}"), [str(port), json.dumps(vars(access))]
    # uvicorn would otherwise take a request's word for where it comes from.
    with child(
        workspace, log, "relook.dashboard.server", *arguments, FORWARDED_ALLOW_IPS=""
    ) as process:

        def check() -> None:
            if process.poll() is not None:
                raise RelookError(f"The dashboard has stopped. Its log is {log}.")

        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(access.host, access.host)
        while not _answers(host, port):
            check()
            time.sleep(0.1)
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}", check


def _answers(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), 1):
        return True
    return False
