"""The queues, one item at a time."""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.errors import counted
from relook.core.review.directions import Direction
from relook.core.services import Dataset, reviewing
from relook.dashboard import session
from relook.dashboard.components import deck, directions, jobs, queues
from relook.dashboard.components.deck import Deck

IN_TURN = "All directions, in turn"
LOWER = "No flags are open here. Turn on “Past the flags” to go on to lower scores."


def show() -> None:
    user, dataset = session.user(), session.dataset()
    session.current_labels(dataset)  # shows a spinner, if they have yet to be read
    reviews = reviewing.reviews(user, dataset)
    selection = st.session_state.get(f"selection-{dataset.id}")
    titles = {name: review.queue.title for name, review in reviews.items()}
    if len(reviewing.conflicts(user, dataset)):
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
        if queue in reviews:
            direction = _choose_direction(reviews[queue].directions)
            past = st.toggle("Past the flags", help="Also deal the items with lower scores.")
            source = partial(_from_queue, dataset, queue, direction, past)
        elif queue == queues.CONFLICTS:
            source = partial(_from_conflicts, dataset)
        else:
            source = partial(_from_selection, dataset, selection)
    deck.show(dataset, queue, source)


def _choose_direction(choices: list[Direction]) -> Direction | None:
    by_title = {one.title: one for one in choices}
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


def _from_queue(dataset: Dataset, queue: str, direction: Direction | None, past: bool) -> Deck:
    review = reviewing.review(session.user(), dataset, queue)
    done, part = review.progress, direction.title if direction else ""
    words = f"{done.settled:,} of {counted(done.raised, 'flag')} settled"
    if done.settled and not review.queue.directed:
        words += f" · {done.confirmed / done.settled:.0%} of them confirmed"
    shown = [one for one in review.directions if part in ("", one.title)]
    directions.show(shown, review.current.labels, "strip")
    labels = (direction.from_label, direction.to_label) if direction else ()
    waiting = review.open_items(past, *labels)
    when_empty = "Everything here is settled." if past else LOWER
    when_empty = when_empty if review.scored else review.queue.when_empty
    return Deck(waiting, words, done.settled / max(done.raised, 1), when_empty, part, review)


def _from_conflicts(dataset: Dataset) -> Deck:
    waiting = reviewing.conflicts(session.user(), dataset)
    words = f"{counted(len(waiting), 'conflict')} left"
    return Deck(waiting, words, None, "No conflicts are left.")


def _from_selection(dataset: Dataset, post_ids: pd.Index) -> Deck:
    waiting = reviewing.undecided(session.user(), dataset, post_ids)
    settled, total = len(post_ids) - len(waiting), len(post_ids)
    words = f"{settled:,} of {counted(total, 'selected post')} settled"
    return Deck(waiting, words, settled / total, "Every selected post has a decision.")
