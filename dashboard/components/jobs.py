"""Starting, watching and cancelling jobs."""

from collections.abc import Callable

import streamlit as st

from relook.core.errors import counted
from relook.core.services import UNFINISHED, Dataset, Kind, Run, Status, jobs
from relook.dashboard import session
from relook.dashboard.components.text import errors_as_toasts, plain, why_it_failed
from relook.jobs import wording


def start(dataset: Dataset, plan: Callable[..., int], *settings: str) -> None:
    """A button's callback, as the next two are."""
    with errors_as_toasts():
        jobs.start(session.user(), plan(session.user(), dataset, *settings))


def resume(*job_ids: int) -> None:
    with errors_as_toasts():
        for job_id in job_ids:
            jobs.start(session.user(), jobs.plan_again(session.user(), job_id))


def cancel(*job_ids: int) -> None:
    with errors_as_toasts():
        jobs.cancel(session.user(), *job_ids)


def is_busy(dataset: Dataset) -> bool:
    return any(run.kind != Kind.TRIAL for run in _unfinished(jobs.history(session.user(), dataset)))


def dataset_progress(dataset: Dataset) -> None:
    progress(lambda: jobs.history(session.user(), dataset))


def progress(read: Callable[[], list[Run]], most: int = 3) -> None:
    """Live progress of unfinished jobs. The page reloads its data whenever a run ends."""
    history = read()
    if waiting := _unfinished(history):
        st.fragment(_live, run_every=1)(read, [run.id for run in waiting], most)
    elif history and history[-1].status != Status.DONE:
        last = next(
            r for r in history if r.job_id == history[-1].job_id and r.status != Status.DONE
        )
        show = st.error if last.status == Status.FAILED else st.info
        show(plain(f"{wording.title(last)}: {last.status}. {why_it_failed(last)}"))
        if last.kind != Kind.INTAKE and session.is_lead():
            st.button("Resume", on_click=resume, args=(last.job_id,))
    elif history:
        # A quick job is over before anyone has read why it left the GPU unused.
        job = [run for run in history if run.job_id == history[-1].job_id]
        for notice in dict.fromkeys(line for run in job for line in run.notice.splitlines()):
            st.warning(plain(notice))


def wait_for(dataset: Dataset, what: str) -> None:
    """The empty state of a page whose results a scan has yet to produce."""
    if is_busy(dataset):
        st.info(f"{what} will appear here as soon as it is ready.")
    elif not session.is_lead():
        st.info(f"{what} comes from a scan, which a lead has to start.")
    else:
        st.info(f"{what} comes from a scan, which takes about a minute for 5,000 posts.")
        st.button("Scan", type="primary", on_click=start, args=(dataset, jobs.plan_scan))
    dataset_progress(dataset)


def _live(read: Callable[[], list[Run]], expected: list[int], most: int) -> None:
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
        if session.is_lead():
            button.button("Cancel", f"cancel-{job_id}", on_click=cancel, args=(job_id,))
    if job_ids[most:]:
        st.caption(f"Waiting: {counted(len(job_ids[most:]), 'more job')}")


def _unfinished(history: list[Run]) -> list[Run]:
    return [run for run in history if run.status in UNFINISHED]
