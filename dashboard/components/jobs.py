"""Starting, watching and cancelling jobs."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from relook.core.choices import Depth
from relook.core.errors import RelookError, counted
from relook.core.services import UNFINISHED, Dataset, Kind, Run, Status, jobs, opinions, reviewing
from relook.core.services.users import User
from relook.dashboard import changes, session
from relook.dashboard.components import actions
from relook.dashboard.components.text import import_refusal, plain, why_it_failed
from relook.jobs import wording

NEW_VOTES = "posts, votes or questions have changed since the last scan"
OTHER_OPINIONS = "the second opinions have changed"
NO_FULL_SCAN = "The queues are those of the quick scan. The full scan that follows it was left out."
GIVES_WAY = "It improves the queues in the background, and gives way to any job that you start."


def start(user: User, dataset: Dataset, plan: Callable[..., int], *settings: str) -> None:
    if is_busy(dataset):  # which another tab may have made it
        raise RelookError("A job on this dataset is under way already, so none was started.")
    jobs.start(user, plan(user, dataset, *settings))


def scan(user: User, dataset: Dataset, depth: str = Depth.QUICK) -> None:
    start(user, dataset, partial(jobs.plan_scan, then_full=True), depth)


def resume(user: User, *job_ids: int) -> None:
    for job_id in job_ids:
        jobs.start(user, jobs.plan_again(user, job_id))


def is_busy(dataset: Dataset) -> bool:
    history = _asked_for(jobs.history(session.user(), dataset))
    return any(run.kind != Kind.TRIAL for run in _unfinished(history))


def rank_again(user: User, dataset: Dataset) -> None:
    if job_id := opinions.plan_ranking(user, dataset):
        jobs.start(user, job_id)


def outdated_scores(dataset: Dataset) -> None:
    """Say so if the scores are older than the votes or the second opinions, and offer new ones."""

    def state() -> tuple[int, str, bool]:
        if not (run := session.scoring_run(dataset)):
            return 0, "", False
        cause = "" if opinions.are_weighed(session.user(), dataset) else OTHER_OPINIONS
        cause = NEW_VOTES if reviewing.is_outdated(session.user(), dataset) else cause
        return run.id, cause, bool(cause) and is_busy(dataset)

    _, cause, is_under_way = changes.watch(state)
    slot = st.empty()  # always there, so that what follows is not drawn anew
    if not cause:
        return
    with slot.container(horizontal=True, vertical_alignment="center", key="outdated"):
        words = f"**The scores are out of date:** {cause}."
        if is_under_way:
            st.markdown(f"{words} A job is under way.")
        elif not session.is_lead():
            st.markdown(f"{words} A lead can renew them.")
        elif cause == OTHER_OPINIONS:
            st.markdown(words)
            actions.button("Rank again", rank_again, dataset)
        else:
            scans = _asked_for(jobs.finished(session.user(), dataset, Kind.SCAN))
            depth = scans[-1].settings["depth"] if scans else Depth.QUICK
            st.markdown(words)
            actions.button("Scan again", scan, dataset, depth, about="outdated")


def dataset_progress(dataset: Dataset) -> None:
    progress(lambda: jobs.history(session.user(), dataset))


def progress(read: Callable[[], list[Run]], most: int = 3) -> None:
    """Live progress of unfinished jobs. The page reloads its data whenever a run ends."""
    changes.watch(lambda: [(run.id, run.status in UNFINISHED) for run in read()])
    history = read()
    if waiting := _unfinished(history):
        st.fragment(_live, run_every=1)(read, [run.id for run in waiting], most)
    if not _asked_for(waiting):
        _outcome(_asked_for(history))
    if history and history[-1].is_unasked and history[-1].status == Status.FAILED:
        st.caption(NO_FULL_SCAN, help=plain(why_it_failed(history[-1])))


def _outcome(history: list[Run]) -> None:
    if history and history[-1].status != Status.DONE:
        last = next(
            r for r in history if r.job_id == history[-1].job_id and r.status != Status.DONE
        )
        show = st.error if last.status == Status.FAILED else st.info
        message = f"{wording.title(last)}: {last.status}. {why_it_failed(last)}"
        is_refusal = last.kind == Kind.INTAKE and last.error
        show(import_refusal(message, f"run-{last.id}") if is_refusal else plain(message))
        if last.kind != Kind.INTAKE and session.is_lead():
            actions.button("Resume", resume, last.job_id, about=last.job_id)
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
        actions.button("Scan", scan, dataset, type="primary")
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
        if current.is_unasked:
            bar.caption(GIVES_WAY)
        if later:
            bar.caption("Then: " + ", ".join(map(wording.title, later)))
        if session.is_lead():
            with button:
                actions.button("Cancel", jobs.cancel, job_id, about=job_id)
    if job_ids[most:]:
        st.caption(f"Waiting: {counted(len(job_ids[most:]), 'more job')}")


def _asked_for(history: list[Run]) -> list[Run]:
    return [run for run in history if not run.is_unasked]


def _unfinished(history: list[Run]) -> list[Run]:
    return [run for run in history if run.status in UNFINISHED]
