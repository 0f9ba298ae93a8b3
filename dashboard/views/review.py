"""The queues, one item at a time."""

import pandas as pd
import streamlit as st

from relook.core import forecasts, review
from relook.core.choices import Queue
from relook.core.store import runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.dashboard import session
from relook.dashboard.components import actions, jobs, queues, text


def show() -> None:
    dataset = session.dataset()
    run = runs.latest(dataset, *runs.SCORING)
    if not run:
        return jobs.wait_for(dataset, "The first queue")
    by_title = {title: queue for queue, title in queues.TITLES.items()}
    if asked := st.session_state.pop("open_queue", None):
        st.session_state.queue = queues.TITLES[asked]
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.segmented_control(
            "Queue",
            by_title,
            default=queues.TITLES[Queue.ERRORS],
            required=True,
            key="queue",
            bind="query-params",
            label_visibility="collapsed",
        )
        queue = by_title[title]
        actions.undo_button(dataset)

    past_flags = f"past-flags-{dataset.id}-{queue}"
    item = review.next_item(dataset, queue, session.reviewer(), past_flags in st.session_state)
    if not review.scored_counts(run)[queue]:
        st.info(queues.NOTHING_SCORED[queue])
    elif item is not None:
        _item(dataset, run, queue, item)
    elif past_flags in st.session_state:
        st.success("Everything in this queue is settled.")
    else:
        st.success("No flags are open in this queue.")
        st.button(
            "Go on to lower scores", on_click=st.session_state.update, args=({past_flags: True},)
        )


def _score(run: Run, queue: Queue, item: pd.Series) -> str:
    if queue != Queue.DUPLICATES and forecasts.why_only_a_ranking(run, queue):
        return f"score {item.score:.2f}, good only for ranking"
    return f"{queues.SCORES[queue]}: {item.score:.0%}"


def _item(dataset: Dataset, run: Run, queue: Queue, item: pd.Series) -> None:
    evidence = review.evidence(
        dataset, item.post_id, item.twin_id if pd.notna(item.twin_id) else None
    )
    highlights = review.highlights(dataset, queue, [item.post_id])
    post, implications = evidence.post, evidence.implications
    place = (
        f"Flag {item.place:,} of {item.raised:,}"
        if item.flagged
        else f"Rank {item['rank']:,}, not flagged"
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.markdown(f"**{queues.QUESTIONS[queue]}**")
        skipped = " · you skipped this earlier" if item.skipped else ""
        st.caption(f"{place} · {_score(run, queue, item)}{skipped}")
        spans = highlights.spans.get(item.post_id, ())
        facts = f"Label: {post.shown_label}"
        st.html(text.card(post.text, facts, context=post.context, main=True, spans=spans))
        if spans:
            text.legend(highlights.iloc[0])
        text.vote_chips(evidence.votes, evidence.labels)
        if queue == Queue.IMPLICATIONS:
            implication = implications.loc[item.implication_id]
            implications = implications.drop(item.implication_id)
            st.html(text.card(implication.text, "The implication", main=True))
            text.reason(item.reason)
            actions.on_implication(dataset, implication, item.suggestion)
        else:
            text.reason(item.reason)
            actions.on_post(dataset, queue, post, evidence.labels)
        if len(implications):
            st.caption(
                "Its other implications" if queue == Queue.IMPLICATIONS else "Its implications"
            )
            st.text("\n".join(implications.text))
    with right:
        if evidence.twin is not None:
            st.markdown("**Its duplicate**")
            st.html(text.card(evidence.twin.text, text.post_facts(evidence.twin)))
        st.markdown("**Its cluster's anchor**", help="The most typical post of its cluster.")
        st.html(text.card(evidence.anchor.text, text.post_facts(evidence.anchor)))
        st.markdown("**Nearest posts**")
        text.post_cards(evidence.nearest)
