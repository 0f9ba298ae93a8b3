"""The queues, one item at a time."""

from functools import partial

import pandas as pd
import streamlit as st

from relook.core.errors import RelookError, counted
from relook.core.review.all_questions import Joined
from relook.core.review.dealing import REACH
from relook.core.review.directions import Direction
from relook.core.services import Dataset, reviewing
from relook.dashboard import address, changes, session
from relook.dashboard.components import choices, deck, directions, jobs, queues
from relook.dashboard.components.deck import Deck

IN_TURN = "All directions, in turn"
NO_QUEUE = "This dataset has no queue named “{}”. Choose one above."
LOWER = "No flags are open here. Turn on “Past the flags” to go on to lower scores."


def show() -> None:
    user, dataset = session.user(), address.dataset()
    session.current_labels(dataset)  # shows a spinner, if they have yet to be read
    reviews = reviewing.reviews(user, parts := address.parts())
    by_title = {review.queue.title: name for name, review in reviews.items()}
    token = address.one("selection")
    are_there = {
        queues.CONFLICTS: changes.watch(lambda: len(reviewing.conflicts(user, dataset)) > 0),
        queues.TIES: changes.watch(lambda: len(reviewing.ties(user, dataset)) > 0),
        queues.SELECTION: bool(token),
    }
    for name, title in queues.TITLES.items():
        if are_there[name] or address.one("queue") == title:  # the open one stays when it empties
            by_title[title] = name
    if not by_title:
        deck.outbox()
        return jobs.wait_for(dataset, "The first queue")

    with st.container(horizontal=True, vertical_alignment="center"):
        queue = by_title[choices.tabs("Queue", "queue", list(by_title), gone=NO_QUEUE)]
        if queue in reviews:
            direction = _choose_direction(reviews[queue].directions)
            help = "Also deal the items with lower scores."
            past = choices.switch("Past the flags", "past", help=help)
            source = partial(_from_queue, parts, queue, direction, past)
        elif queue == queues.CONFLICTS:
            source = partial(_from_conflicts, dataset)
        elif queue == queues.TIES:
            source = partial(_from_ties, dataset)
        elif (selection := reviewing.selection(user, dataset, token)) is not None:
            source = partial(_from_selection, dataset, selection, token)
        else:
            raise RelookError("This selection is no longer kept. Make it again on Posts or Map.")
    deck.show(dataset, queue, source)


def _choose_direction(among: list[Direction]) -> Direction | None:
    by_title = {one.title: one for one in among}
    if len(by_title) < 2:
        return None
    look = {"label_visibility": "collapsed", "width": 230}
    return by_title.get(choices.one_of("Direction", "direction", [IN_TURN, *by_title], **look))


def _from_queue(parts: list[Dataset], queue: str, direction: Direction | None, past: bool) -> Deck:
    review = reviewing.reviews(session.user(), parts).get(queue)
    review = review or reviewing.review(session.user(), parts[0], queue)  # which says why not
    done, part = review.progress, direction.title if direction else ""
    noun = "flagged post" if isinstance(review, Joined) else "flag"
    words = f"{done.settled:,} of {counted(done.raised, noun)} settled"
    if done.settled and not review.directions:
        words += f" · {done.confirmed / done.settled:.0%} of them confirmed"
    if isinstance(review, Joined):
        waiting, part = review.open_items(past, 2 * REACH), "all questions"
    else:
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


def _from_ties(dataset: Dataset) -> Deck:
    waiting = reviewing.ties(session.user(), dataset)
    return Deck(waiting, f"{counted(len(waiting), 'tie')} left", None, "No ties are left.")


def _from_selection(dataset: Dataset, post_ids: pd.Index, token: str) -> Deck:
    waiting = reviewing.undecided(session.user(), dataset, post_ids)
    settled, total = len(post_ids) - len(waiting), len(post_ids)
    words = f"{settled:,} of {counted(total, 'selected post')} settled"
    return Deck(waiting, words, settled / total, "Every selected post has a decision.", token)
