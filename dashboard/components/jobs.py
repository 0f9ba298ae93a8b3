"""Starting, watching and cancelling jobs."""

from collections.abc import Callable

import streamlit as st

from relook.core.errors import counted
from relook.core.store import cancelling, runs
from relook.core.store.datasets import Dataset
from relook.core.store.job_queue import enqueue
from relook.core.store.runs import Kind, Run, Status
from relook.core.store.workspace import Workspace
from relook.dashboard.components.text import errors_as_toasts, plain
from relook.jobs import plans, wording


def start(dataset: Dataset, plan: Callable[..., int], *settings: str) -> None:
    """A button's callback."""
    with errors_as_toasts():
        enqueue(dataset.workspace, plan(dataset, *settings))


def resume(workspace: Workspace, *job_ids: int) -> None:
    """A button's callback."""
    with errors_as_toasts():
        for job_id in job_ids:
            enqueue(workspace, plans.plan_again(workspace, job_id))


def is_busy(dataset: Dataset) -> bool:
    return any(run.kind != Kind.TRIAL for run in _unfinished(runs.of_dataset(dataset)))


def progress(workspace: Workspace, read: Callable[[], list[Run]], most: int = 3) -> None:
    """Live progress of unfinished jobs. The page reloads its data whenever a run ends."""
    history = read()
    if waiting := _unfinished(history):
        st.fragment(_live, run_every=1)(workspace, read, [run.id for run in waiting], most)
    elif history and history[-1].status != Status.DONE:
        last = next(
            r for r in history if r.job_id == history[-1].job_id and r.status != Status.DONE
        )
        show = st.error if last.status == Status.FAILED else st.info
        show(plain(f"{wording.title(last)}: {last.status}. {last.error}"))
        if last.kind != Kind.INTAKE:
            st.button("Resume", on_click=resume, args=(workspace, last.job_id))
    elif history:
        # A quick job is over before anyone has read why it left the GPU unused.
        job = [run for run in history if run.job_id == history[-1].job_id]
        for notice in dict.fromkeys(line for run in job for line in run.notice.splitlines()):
            st.warning(plain(notice))


def wait_for(dataset: Dataset, what: str) -> None:
    """The empty state of a page whose results a scan has yet to produce."""
    if is_busy(dataset):
        st.info(f"{what} will appear here as soon as it is ready.")
    else:
        st.info(f"{what} comes from a scan, which takes about a minute for 5,000 posts.")
        st.button("Scan", type="primary", on_click=start, args=(dataset, plans.plan_scan))
    progress(dataset.workspace, lambda: runs.of_dataset(dataset))


def _live(
    workspace: Workspace, read: Callable[[], list[Run]], expected: list[int], most: int
) -> None:
    waiting = _unfinished(read())
    if [run.id for run in waiting] != expected:
        st.rerun()
    job_ids = list(dict.fromkeys(run.job_id for run in waiting))
    for job_id in job_ids[:most]:
        current, *later = (run for run in waiting if run.job_id == job_id)
        bar, button = st.columns([5, 1], vertical_alignment="center")
        bar.progress(
            current.progress or 0.0, f"**{wording.title(current)}**: {wording.state(current)}"
        )
        if current.notice:
            bar.warning(plain(current.notice))
        if later:
            bar.caption("Then: " + ", ".join(map(wording.title, later)))
        arguments = workspace, job_id
        button.button("Cancel", f"cancel-{job_id}", on_click=cancelling.cancel, args=arguments)
    if job_ids[most:]:
        st.caption(f"Waiting: {counted(len(job_ids[most:]), 'more job')}")


def _unfinished(history: list[Run]) -> list[Run]:
    return [run for run in history if run.status in runs.UNFINISHED]
