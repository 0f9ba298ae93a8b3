"""Relabel rounds: planning one, its files, its answers and its outcome."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from relook.core.choices import Format
from relook.core.errors import RelookError, counted
from relook.core.exporting import formats
from relook.core.rounds import owed, receipt
from relook.core.services import Dataset, Round, answering, batches, reviewing, rounds
from relook.core.services.users import User
from relook.dashboard import address, changes, downloads, session
from relook.dashboard.components import (
    actions,
    choices,
    jobs,
    masking,
    queues,
    round_form,
    round_link,
    round_upload,
)
from relook.dashboard.components.round_form import NEW, TOOLS
from relook.dashboard.components.text import explained, plain


def show() -> None:
    user, dataset = session.user(), address.dataset()
    if not (run := session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "A round's choice of posts")
    changes.watch(lambda: (rounds.marks(user, dataset), batches.marks(user, dataset)))
    by_number = {one.number: one for one in rounds.all_rounds(user, dataset)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Rounds", anchor=False, width="content")
        titles = {number: f"Round {number}" for number in by_number} | {NEW: "New round"}
        gone = "This dataset has no round {}."
        number = choices.tabs("Round", "round", titles, max(by_number, default=NEW), gone)
    if number == NEW:
        return round_form.show(session.current_labels(dataset))
    round_ = by_number[number]
    shared = answering.shared(user, dataset, number) if round_.settings.link else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(receipt.terms(round_), width="content")
        _manage(round_, round_.history.empty and not (shared and round_link.has_answers(shared)))
        _ties(round_)
    left, right = st.columns([2, 3], gap="large")
    with left:
        if shared:
            round_link.show(shared)
        else:
            _send(round_)
            round_upload.show(round_, list(by_number))
            _owed(round_)
    if shared and round_.history.empty:
        right.info("The report comes here once answers have joined the dataset.")
        return
    with right, st.spinner("Working out the outcome"):
        outcome = session.round_report(dataset, run, number)
        st.html(masking.masked_page(outcome.body()))
        if outcome.receipt.votes:
            downloads.button("Download the report", f"round-{number}-report.html", outcome.html)


def _send(round_: Round) -> None:
    tool = choices.one_of("**Send** it to", "tool", TOOLS)
    files = partial(rounds.files, session.user(), round_.dataset, round_.number, tool)
    try:
        endings = list(files())
    except RelookError as error:
        st.warning(plain(explained(error)))
        return
    with st.container(horizontal=True):
        for ending in endings:
            name = f"round-{round_.number}{ending}"
            downloads.button(name, name, partial(_one_file, files, ending))


def _one_file(files: Callable[[], Mapping[str, bytes | str]], ending: str) -> bytes | str:
    return files()[ending]


def _owed(round_: Round) -> None:
    if round_.history.empty or not round_.owed.any():
        return
    user, subject = session.user(), (round_.dataset, round_.number)
    people = owed.by_annotator(round_).sort_values("owed", ascending=False, kind="stable")
    st.markdown("**Still owed**")
    titles = {"annotator": "Annotator", "answered": "Posts answered", "owed": "Posts owed"}
    masking.table(people, column_config=titles)

    def posts() -> bytes:
        return formats.as_file(rounds.still_owed(user, *subject), Format.CSV)

    downloads.button("Download what each post lacks", f"round-{round_.number}-owed.csv", posts)


def _ties(round_: Round) -> None:
    tied = changes.watch(lambda: len(reviewing.ties(session.user(), round_.dataset)))
    if tied and not round_.history.empty:
        title, queue = f"Settle {counted(tied, 'tie')}", queues.TITLES[queues.TIES]
        st.button(title, on_click=partial(address.go, "review", queue=queue))


def _manage(round_: Round, is_unanswered: bool) -> None:
    subject, about = (round_.dataset, round_.number), round_.id
    if round_.is_open:
        help = "Stop waiting for answers, so that its posts can go into another round."
        actions.button("Close this round", rounds.close, *subject, about=about, help=help)
    elif round_.owed.any():
        actions.button("Reopen this round", rounds.reopen, *subject, about=about)
    if is_unanswered:
        lost = "It has no answers. Any that come later will be refused."
        actions.confirmed(
            "Delete this round…",
            f"Delete round {round_.number}?",
            lambda: st.write(lost),
            "Delete the round",
            *(_delete, *subject),
            type="tertiary",
        )


def _delete(user: User, dataset: Dataset, number: int) -> None:
    rounds.delete(user, dataset, number)
    address.put("round")
