"""A job's own process: it loads the libraries, waits for its job, and starts pipelines by name."""

import gc
import os
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module

from relook.core.encoders.language import language_of
from relook.core.errors import RelookError, full_disk_explained
from relook.core.store import runs, superseded
from relook.core.store.runs import Kind, Status
from relook.core.store.workspace import Workspace, open_workspace
from relook.jobs.context import RunContext
from relook.jobs.processes import die_with_parent
from relook.jobs.standby import wait_for_job


def execute(workspace: Workspace, job_id: int) -> None:
    try:
        context = None
        # Read anew each time, since an import gives the later runs their dataset.
        while waiting := [r for r in runs.of_job(workspace, job_id) if r.status == Status.QUEUED]:
            with full_disk_explained():
                context = RunContext.start(workspace, waiting[0])
                import_module(f"relook.jobs.pipelines.{waiting[0].kind}").run(context)
        if context and context.run.kind in (*superseded.KINDS, Kind.MODEL):
            superseded.clear(context.dataset, job_id)
    except RelookError as error:
        runs.stop(workspace, job_id, Status.FAILED, str(error), error.cures)
    except Exception as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
        log = workspace.log_file(job_id)
        runs.stop(workspace, job_id, Status.FAILED, f"{cause} (details are in {log})")


if __name__ == "__main__":
    die_with_parent()
    # Collecting as often as Python does takes a fifth of the time of loading the libraries.
    gc.set_threshold(100_000)
    # Unpacking the language detector takes a second, which another core can spend meanwhile.
    threading.Thread(target=language_of, args=[""], daemon=True).start()
    with suppress(Exception):  # the job will meet the same fault, and report it
        import_module("relook.jobs.pipelines.scan")
    job_id = wait_for_job()
    execute(open_workspace(), job_id)
    # Everything is committed, and unloading torch would only keep the user waiting.
    sys.stderr.flush()
    os._exit(0)
