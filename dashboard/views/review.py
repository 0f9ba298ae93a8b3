"""The queues, one item at a time."""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.choices import Queue
from relook.core.errors import counted
from relook.core.review import dealing
from relook.core.review import queues as review
from relook.core.review.directions import Direction, within
from relook.core.store import runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.dashboard import session
from relook.dashboard.components import deck, directions, jobs, queues
from relook.dashboard.components.deck import Hand

IN_TURN = "All directions, in turn"
TAKEN = "Other reviewers hold what is left here."
LOWER = "No flags are open here. Turn on “Past the flags” to go on to lower scores."


def show() -> None:
    dataset = session.dataset()
    run = runs.latest(dataset, *runs.SCORING)
    selection = st.session_state.get(f"selection-{dataset.id}")
    titles: dict[str, str] = {queue: queues.TITLES[queue] for queue in Queue if run}
    if len(review.conflicts(dataset)):
        titles[queues.CONFLICTS] = "Conflicts"
    if selection is not None:
        titles[queues.SELECTION] = "Selection"
    if not titles:
        deck.outbox()
        return jobs.wait_for(dataset, "The first queue")

    by_title = {title: queue for queue, title in titles.items()}
    if (asked := st.session_state.pop("open_queue", None)) in titles:
        st.session_state.queue = titles[asked]
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.segmented_control(
            "Queue",
            by_title,
            default=next(iter(by_title)),
            required=True,
            key="queue",
            bind="query-params",
            label_visibility="collapsed",
        )
        queue = by_title[title]
        if run and isinstance(queue, Queue):
            direction = _choose_direction(dataset, run) if queue == Queue.ERRORS else None
            past = st.toggle("Past the flags", help="Also deal the items with lower scores.")
            deal = partial(_from_queue, dataset, run, queue, direction, past)
        elif queue == queues.CONFLICTS:
            deal = partial(_from_conflicts, dataset)
        else:
            deal = partial(_from_selection, dataset, selection)
    deck.show(dataset, run, queue, deal)


def _choose_direction(dataset: Dataset, run: Run) -> Direction | None:
    by_title = {one.title: one for one in session.errors(dataset, run).directions}
    if len(by_title) < 2:
        return None
    title = st.selectbox(
        "Direction",
        [IN_TURN, *by_title],
        key="direction",
        bind="query-params",
        label_visibility="collapsed",
        width=230,
    )
    return by_title.get(title)


def _from_queue(
    dataset: Dataset,
    run: Run,
    queue: Queue,
    direction: Direction | None,
    past: bool,
    showing: int | None,
) -> Hand:
    done = review.progress(dataset, run, queue)
    words = f"{done.settled:,} of {counted(done.raised, 'flag')} settled"
    if queue == Queue.ERRORS:
        errors = session.errors(dataset, run)
        waiting = errors.open_items(past)
        if direction:
            waiting = waiting[within(waiting, direction.from_label, direction.to_label)]
        shown = [one for one in errors.directions if not direction or one.title == direction.title]
        directions.show(shown, session.current_labels(dataset).labels, "strip")
    else:
        waiting = review.open_items(dataset, run, queue, past)
        if done.settled:
            words += f" · {done.confirmed / done.settled:.0%} of them confirmed"
    if not review.scored_counts(run)[queue]:
        when_empty = queues.NOTHING_SCORED[queue]
    else:
        when_empty = TAKEN if len(waiting) else "Everything here is settled." if past else LOWER
    items = dealing.deal(dataset, session.reviewer(), queue, waiting, showing)
    share_done = done.settled / max(done.raised, 1)
    return Hand(items, words, share_done, when_empty, direction.title if direction else "")


def _from_conflicts(dataset: Dataset, showing: int | None) -> Hand:
    waiting = review.conflicts(dataset)
    items = dealing.deal(dataset, session.reviewer(), queues.CONFLICTS, waiting, showing)
    when_empty = TAKEN if len(waiting) else "No conflicts are left."
    return Hand(items, f"{counted(len(waiting), 'conflict')} left", None, when_empty)


def _from_selection(dataset: Dataset, post_ids: pd.Index, showing: int | None) -> Hand:
    waiting = review.undecided(dataset, post_ids)
    items = dealing.deal(dataset, session.reviewer(), queues.SELECTION, waiting, showing)
    settled, total = len(post_ids) - len(waiting), len(post_ids)
    words = f"{settled:,} of {counted(total, 'selected post')} settled"
    when_empty = TAKEN if len(waiting) else "Every selected post has a decision."
    return Hand(items, words, settled / total, when_empty)
