"""What the dataset holds, what was flagged, what to do next, and the jobs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from relook.core.choices import Depth, Method
from relook.core.dataset.snapshot import TIE, UNLABELLED
from relook.core.errors import counted
from relook.core.review.all_questions import Joined
from relook.core.review.queues import Review, why_only_a_ranking
from relook.core.services import Dataset, Kind, Run, datasets, opinions, reviewing
from relook.core.services.jobs import finished, plan_training
from relook.dashboard import address, changes, session
from relook.dashboard.components import actions, cards, charts, choices, directions, jobs, questions
from relook.dashboard.components.slice_batches import warn_of_batches
from relook.dashboard.components.text import plain
from relook.jobs import wording


def show() -> None:
    dataset = address.dataset()
    changes.watch(lambda: datasets.revision(session.user(), dataset))
    summary, run = session.summary(dataset), session.scoring_run(dataset)
    st.header(plain(dataset.name), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for name in COUNTS:
            st.metric(name.title(), f"{summary[name]:,}", width="content")
        labels = st.container(key="label-mix")
    shows_all = len(parts := address.parts()) > 1
    if shows_all:
        questions.overview(dataset, summary)
    else:
        labels.html(_label_mix(summary, session.current_labels(dataset).labels))
    reviews = reviewing.reviews(session.user(), parts)
    warn_of_batches(parts)
    st.info(f"**Next:** {_next_step(dataset, reviews, summary['decided'].get('sent', 0))}")
    if reviews:
        for column, name in zip(st.columns(len(reviews), border=True), reviews, strict=True):
            with column:
                _queue_card(reviews[name])
    if run and not shows_all:
        _forecast(dataset, run, reviews)
    for one in opinions.table(session.user(), dataset).itertuples():
        st.markdown(f"**Second opinion “{plain(one.name)}”** on {one.about}. {plain(one.effect)}")

    left, right = st.columns([3, 2], gap="large")
    with left:
        st.subheader("Jobs", anchor=False)
        jobs.dataset_progress(dataset)
        if session.is_lead():
            _job_buttons(dataset, scanned=run is not None, can_train=not shows_all)
        done = finished(session.user(), dataset, *Kind)[-4:]
        st.caption(" · ".join(f"{wording.title(one)} {wording.state(one)}" for one in done))
        if run:
            st.caption(plain(wording.reading(run.provenance or {})))
    if run and not shows_all and (figures := (run.metrics or {})["macro_f1"]):
        right.subheader("Signals", anchor=False, help=SIGNALS_HELP)
        table = pd.DataFrame(figures).T.add_prefix("Macro-F1, ").rename_axis("Signal")
        right.dataframe(table.style.format("{:.2f}", na_rep=""))


COUNTS = ("posts", "votes", "annotators", "implications")
RELIABILITY_HELP = (
    "Checked on this dataset's posts, each scored by models that never saw it. For wrong labels "
    "the model is shown one vote and foretells whether the others outvote it. Dots on the diagonal "
    "mean that the chances are right."
)
METHOD_HELP = (
    "SharedCon pulls a post towards its cluster's anchor, AugCon towards a reworded copy and "
    "ImpCon towards its implication. InfoNCE pulls each label's posts together, and adds a "
    "neighbourhood vote on disagreement."
)
SIGNALS_HELP = (
    "The models behind the queues, and how well each matches this dataset's votes on posts that "
    "it never saw. *Split votes* and *neighbourhood vote* predict disagreement; the rest, labels. "
    "Only *all signals* is reweighted for rare labels, which is part of its lead."
)


def _label_mix(summary: dict[str, Any], labels: list[str]) -> str:
    without = summary["posts"] - sum(summary["labels"].values())  # most ties keep a label
    others = {TIE: without - summary["unlabelled"], UNLABELLED: summary["unlabelled"]}
    counts = summary["labels"] | {name: count for name, count in others.items() if count}
    chips = (cards.chip(name, labels, f"· {counted(n, 'post')}") for name, n in counts.items())
    return f'{cards.spread(counts, labels)}<div class="mix">{"".join(chips)}</div>'


def _next_step(dataset: Dataset, reviews: Mapping[str, Review | Joined], sent: int) -> str:
    if not reviews:
        if jobs.is_busy(dataset):
            return "the scan is under way, and the queues will appear here."
        who = "" if session.is_lead() else "ask a lead to "
        return f"{who}scan the dataset to find the posts that deserve another look."
    if (
        session.is_lead()
        and not jobs.is_busy(dataset)
        and reviewing.is_outdated(session.user(), dataset)
    ):
        return "scan again, because posts or votes were imported after the last scan."
    if conflicts := len(reviewing.conflicts(session.user(), dataset)):
        return f"settle {counted(conflicts, 'conflict')} between reviewers, under *Review*."
    for review in sorted(reviews.values(), key=lambda one: not one.queue.urgent):
        if review.worthwhile:
            return f"review {counted(review.worthwhile, 'flag')} in *{review.queue.title}*."
    if not session.is_lead():
        return "no flag is waiting for you. Browse the posts or the map."
    if sent:
        return "plan a round under *Rounds* for the posts that reviewers sent."
    waiting = any(review.progress.waiting for review in reviews.values())
    done = "no open flag is worth a review" if waiting else "no flags are open"
    if not finished(session.user(), dataset, Kind.TRAIN):
        return f"{done}. Train a model to look deeper, or export the dataset."
    return f"{done}. Export the corrected dataset."


def _queue_card(review: Review | Joined) -> None:
    queue, done = review.queue, review.progress
    st.metric(queue.title, f"{done.waiting:,}", help=queue.question)
    if not review.scored:
        st.caption(queue.when_empty)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        noun = "post" if isinstance(review, Joined) else "flag"
        go = partial(address.go, "review", queue=queue.title)
        st.button("Review", f"review-{queue.name}", on_click=go)
        st.caption(f"{done.settled:,} of {counted(done.raised, noun)} settled")


def _forecast(dataset: Dataset, run: Run, reviews: Mapping[str, Review | Joined]) -> None:
    forecast = reviewing.forecast(session.user(), dataset, st.session_state.get("reviews", 100))
    if not forecast.labels:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(forecast.summary), width="stretch")
        if forecast.found is not None:
            st.number_input(
                "Reviews",
                1,
                100_000,
                100,
                50,
                key="reviews",
                persist_state="session",
                width=130,
                label_visibility="collapsed",
            )
        with st.popover("Can the scores be trusted?"):
            st.plotly_chart(
                charts.reliability(forecast.reliability), config={"displayModeBar": False}
            )
            st.caption(RELIABILITY_HELP, width=480)
            for name, review in reviews.items():
                if lacking := why_only_a_ranking(run, name):
                    st.caption(f"*{review.queue.title}* is only a ranking: {lacking}.", width=480)
    directions.show(forecast.directions, session.current_labels(dataset).labels, "list")


def _job_buttons(dataset: Dataset, scanned: bool, can_train: bool) -> None:
    busy = jobs.is_busy(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = "*full* adds larger frozen models. It also follows a quick scan, in the background."
        depth = choices.one_of("Depth", "depth", list(Depth), width=100, help=help)
        title, kind = ("Scan again", "secondary") if scanned else ("Scan", "primary")
        actions.button(title, jobs.scan, dataset, depth, about=depth, type=kind, disabled=busy)
        if not can_train:
            st.caption("To train a model, choose its question in the sidebar.")
            return
        names = {method: wording.METHOD_NAMES[method] for method in Method}
        method = choices.one_of(
            "Method", "method", names, Method.SHAREDCON, width=150, help=METHOD_HELP
        )
        actions.button(
            "Train", jobs.start, dataset, plan_training, method, about=method, disabled=busy
        )
