"""Starting a judge, with what it would send and where. The page shows the job's progress."""

from functools import partial

import streamlit as st

from relook.core.choices import JUDGE_BUDGET
from relook.core.errors import RelookError
from relook.core.judge.planning import Estimate
from relook.core.services import Dataset, Kind, batches, datasets, guidelines, jobs, judge
from relook.core.services.users import User
from relook.dashboard import changes, session
from relook.dashboard.components import actions, choices
from relook.dashboard.components.jobs import is_busy, start
from relook.dashboard.components.text import explained, plain

BUDGET = "judge-budget"  # in the address
QUEUES = {"errors": "Labels", "implications": "Implications"}


def show(dataset: Dataset) -> None:
    if not session.is_lead():
        return
    st.write(
        "A language model reads the guideline, a post and its context, but no label or vote. "
        "Most of the budget goes where its answer could change the queue, and the rest to random "
        "posts, which show how far to trust it."
    )
    try:
        _form(session.user(), dataset)
    except RelookError as error:
        st.info(plain(explained(error)))


def _form(user: User, dataset: Dataset) -> None:
    server = judge.server(user)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        queue = choices.one_of("Judge", "judge", QUEUES, width=170)
        budget = choices.whole_number("Budget, in posts", BUDGET, JUDGE_BUDGET, step=100, width=170)
        button = st.container(width="content")
    history = jobs.history(user, dataset)
    last = next((run for run in reversed(history) if run.kind == Kind.JUDGE), None)
    if last and last.metrics:
        st.caption(plain(f"Last time: {' '.join(last.metrics['remarks'])}"))
    if is_busy(dataset):
        st.info("A judge can start when the job that is under way has ended.")
        return
    guideline = changes.watch(partial(guidelines.read, user, dataset))
    state = dataset.view, datasets.revision(user, dataset), batches.marks(user, dataset)
    chosen = server, queue, budget, guideline, [(run.id, run.status) for run in history]
    with st.spinner("Choosing posts"):
        work = partial(judge.estimate, user, dataset, queue, budget or 0)
        seen = session.cached(work, "estimate", *state, *chosen)
    st.info(plain(str(seen)))
    if seen.posts:
        with button:
            actions.button("Start", _start, dataset, seen, budget, about=chosen, type="primary")


def _start(user: User, dataset: Dataset, seen: Estimate, budget: int) -> None:
    # A number that was typed just before the click arrives with it.
    if choices.on_screen(BUDGET) != budget:
        raise RelookError("The budget has changed. Read the new estimate, and then press Start.")
    start(user, dataset, partial(judge.plan, seen=seen))
