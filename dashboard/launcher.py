"""Starting Streamlit with settings that hold from any working folder."""

import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from relook.core.errors import RelookError
from relook.core.importing.limits import FILE_BYTES
from relook.core.store.workspace import Workspace
from relook.jobs.processes import child, die_with_parent

HOST = "127.0.0.1"
# Streamlit's defaults listen everywhere, accept any host name and send usage statistics.
OPTIONS = (
    f"--server.address={HOST}",
    f"--server.allowedHosts={HOST}",
    "--server.allowedHosts=localhost",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    f"--server.maxUploadSize={FILE_BYTES // 10**6}",
    "--browser.gatherUsageStats=false",
    "--client.showErrorDetails=none",
    "--client.showErrorLinks=false",
    "--client.toolbarMode=minimal",
    # A table's own download would bypass the guard against spreadsheet formulas.
    "--client.disableDataExport=true",
    "--global.disableWidgetStateDuplicationWarning=true",
    "--runner.magicEnabled=false",
    "--theme.light.primaryColor=#2563a8",
    "--theme.dark.primaryColor=#4a8ad4",
    "--theme.baseFontSize=15",
)


def check_port(port: int) -> None:
    if _answers(port):
        raise RelookError(f"Port {port} is taken. Stop what uses it, or pass another with --port.")


@contextmanager
def dashboard(workspace: Workspace, port: int) -> Iterator[str]:
    """Serve while the block lasts, and yield the address once it answers."""
    check_port(port)
    log = workspace.log_file(f"dashboard-{port}")
    with child(workspace, log, __name__, f"--server.port={port}") as process:
        while not _answers(port):
            if process.poll() is not None:
                raise RelookError(f"The dashboard did not start. Its log is {log}.")
            time.sleep(0.1)
        yield f"http://{HOST}:{port}"


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


if __name__ == "__main__":
    die_with_parent()
    from streamlit.web.cli import main

    # Loaded now, so that the first visitor does not wait for it.
    import relook.dashboard.views.map  # noqa: F401

    main(["run", str(Path(__file__).with_name("app.py")), *OPTIONS, *sys.argv[1:]])
