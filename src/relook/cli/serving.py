"""Commands that stay up: the dashboard and the worker."""

import threading
import webbrowser
from importlib.resources import files
from typing import Annotated

import typer

import relook
from relook.cli.terminal import say

app = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N")]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in a browser.")]
SAMPLE = "sample"


@app.command()
def demo(port: Port = 8501, browser: Browser = True) -> None:
    """Load the sample, scan and train in the background, and open the dashboard."""
    from relook.dashboard.launcher import check_port

    check_port(port)
    relook.import_data(str(files("relook.sample_data") / "votes.csv"), SAMPLE)
    runs = relook.runs(SAMPLE)
    if not (runs.kind.eq("model") & runs.status.isin(["queued", "running", "done"])).any():
        relook.train(SAMPLE, background=True)
    _serve(port, browser, SAMPLE)


@app.command()
def serve(port: Port = 8501, browser: Browser = True) -> None:
    """Run the dashboard and a worker. Ctrl-C stops both."""
    _serve(port, browser)


@app.command()
def worker() -> None:
    """Run queued jobs, one at a time."""
    from relook.core.store.workspace import open_workspace
    from relook.jobs.queue import work

    workspace = open_workspace()
    say("Waiting for jobs. Ctrl-C stops the worker.")
    work(workspace)


def _serve(port: int, browser: bool, dataset: str = "") -> None:
    from relook.core.store.workspace import open_workspace
    from relook.dashboard.launcher import dashboard
    from relook.jobs.queue import work

    workspace = open_workspace()
    with dashboard(workspace, port) as address:
        address += f"/?dataset={dataset}" if dataset else ""
        say(f"Relook is at {address} (Ctrl-C stops it)")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        work(workspace)
