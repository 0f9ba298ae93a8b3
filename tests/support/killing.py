"""A job that is killed at the first point of its work that no earlier try has reached."""

import os
import re
import signal
import time
from pathlib import Path

from relook.core.store import columnar, importing, runs
from relook.core.store.workspace import open_workspace
from relook.jobs.context import RunContext
from relook.jobs.execute import execute


def at_each_point(reach):
    """Call `reach` as each stage begins, within an import's transaction, and between frames."""
    stage, insert, write = RunContext.stage, importing.insert, columnar.StoredFrames.write
    kinds = []

    def staging(context, name):
        kinds.append(context.run.kind)
        progress = stage(context, name)
        reach(f"{kinds[-1]}: {name}")

        def report(share):
            progress(share)
            if share > 0.5 and name.startswith("Training"):
                reach(f"{kinds[-1]}: halfway")

        return report

    def inserting(connection, table, rows):
        count = insert(connection, table, rows)
        if count:
            reach(f"intake: stored {table.name}")
        return count

    def writing(stored_frames, name, frame):
        write(stored_frames, name, frame)
        if name in ("voters", "predictions", "coordinates"):
            reach(f"{kinds[-1]}: wrote {name}")

    RunContext.stage, importing.insert, columnar.StoredFrames.write = staging, inserting, writing


def execute_until_killed(environment, job_id, reached: Path, wanted=""):
    os.environ.update(environment)

    def reach(point):
        earlier = reached.read_text().splitlines()
        if point not in earlier and re.search(wanted, point):
            reached.write_text("\n".join([*earlier, point]))
            os.kill(os.getpid(), signal.SIGKILL)

    at_each_point(reach)
    with runs.claiming(open_workspace(), job_id):
        execute(open_workspace(), job_id)


def kill_the_worker_at(wanted):
    """For a job's process under a real worker. It then hangs, and must be ended by other means."""

    def reach(point):
        if point == wanted:
            Path(os.environ["RELOOK_HOME"], "hanging").write_text(str(os.getpid()))
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(600)

    at_each_point(reach)
