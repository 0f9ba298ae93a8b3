"""Commands that stay up: the dashboard and the worker."""

import threading
import webbrowser
from importlib.resources import files
from typing import Annotated

import typer

import relook
from relook.cli.terminal import say
from relook.dashboard.access import LOOPBACK, Access

app = typer.Typer()
Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N")]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in a browser.")]
SAMPLE = "sample"


@app.command()
def demo(port: Port = 8501, browser: Browser = True) -> None:
    """Load the sample, scan and train in the background, and open the dashboard."""
    from relook.api.arguments import find, user
    from relook.core.services import jobs
    from relook.dashboard.launcher import check_port

    check_port(port, Access())
    sample = files("relook.sample_data")
    relook.import_data(str(sample / "votes.csv"), SAMPLE)
    if not relook.batches(SAMPLE).kind.eq("opinion").any():  # one that was undone stays so
        relook.add_opinion(SAMPLE, str(sample / "opinion.csv"), "simulated model", background=True)
    runs = relook.runs(SAMPLE)
    if not (runs.kind.eq("model") & runs.status.isin(["queued", "running", "done"])).any():
        jobs.start(user(), jobs.plan_training(user(), find(SAMPLE), then_full=True))
    _serve(port, browser, Access(), f"/?dataset={SAMPLE}")


@app.command()
def serve(
    port: Port = 8501,
    browser: Browser = True,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs sign-in.")
    ] = "127.0.0.1",
    user_header: Annotated[
        str, typer.Option(metavar="HEADER", help="In which a proxy names whom it has signed in.")
    ] = "",
    users: Annotated[
        str, typer.Option(metavar="FILE", help="The users who are allowed in, one a line.")
    ] = "",
    proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="The proxy's, if on another machine. Repeatable."),
    ] = None,
    with_worker: Annotated[
        bool, typer.Option("--worker/--no-worker", help="Run jobs on this machine too.")
    ] = True,
) -> None:
    """Run the dashboard and a worker. Ctrl-C stops both."""
    access = Access(host, user_header, users, proxy or LOOPBACK)
    _serve(port, browser and not user_header, access, with_worker=with_worker)


@app.command()
def worker() -> None:
    """Run queued jobs: one at a time, or one on each GPU."""
    from relook.core.services import open_workspace
    from relook.jobs.worker import work

    workspace = open_workspace()
    say("Waiting for jobs. Ctrl-C stops the worker.")
    work(workspace)


def _serve(
    port: int, browser: bool, access: Access, page: str = "", with_worker: bool = True
) -> None:
    from relook.core.services import open_workspace
    from relook.dashboard.launcher import dashboard
    from relook.jobs.worker import work

    workspace = open_workspace()
    with dashboard(workspace, port, access) as (address, check):
        whom = ", for your proxy" if access.user_header else ""
        say(f"Relook is at {address}{page}{whom} (Ctrl-C stops it)")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address + page], daemon=True).start()
        work(workspace, check, with_worker)
