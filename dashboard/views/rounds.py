"""Relabel rounds: planning one, its files, its answers and its outcome."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from relook.core.dataset.labels import parse_rules
from relook.core.errors import RelookError
from relook.core.importing.files import ENDINGS, File
from relook.core.importing.options import Options
from relook.core.services import Round, rounds
from relook.core.services.users import User
from relook.dashboard import address, changes, downloads, session
from relook.dashboard.components import actions, choices, jobs, masking, round_form
from relook.dashboard.components.round_form import TOOLS
from relook.dashboard.components.text import errors_on_the_page, explained, plain

NEW = "new"
ROLES = ("id", "annotator", "label")  # with fields of the names that an error's cure gives


def show() -> None:
    user, dataset = session.user(), address.dataset()
    if not (run := session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "A round's choice of posts")
    changes.watch(lambda: rounds.count(user, dataset))
    by_number = {one.number: one for one in rounds.all_rounds(user, dataset)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Rounds", anchor=False, width="content")
        titles = {number: f"Round {number}" for number in by_number} | {NEW: "New round"}
        gone = "This dataset has no round {}."
        number = choices.tabs("Round", "round", titles, max(by_number, default=NEW), gone)
    if number == NEW:
        return round_form.show(session.current_labels(dataset))
    left, right = st.columns([2, 3], gap="large")
    with left:
        _send(by_number[number])
        _receive(by_number[number])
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


def _receive(round_: Round) -> None:
    """Only the outcome of the last upload is shown, whether a receipt or a refusal."""
    key = actions.key("Answers", round_.id)
    with st.form(f"answers-{round_.id}", border=False):
        uploads = st.file_uploader(
            "**Add answers**, all at once or as they come",
            list(ENDINGS),
            accept_multiple_files=True,
            key=f"uploads-{key}",
            help="Your tool's export, or a table with post_id, annotator and label.",
        )
        # A refusal names these fields, so they open beside it.
        with st.expander("If the file needs explaining", bool(st.session_state.get(key))):
            per_file = st.checkbox("Each file is one annotator's")
            roles = {r: st.text_input(r.title(), placeholder="Its column") for r in ROLES}
            rules = st.text_area("Rename labels", placeholder="FROM=TO, one a line")
            same = st.text_area("Annotators that the dataset has", placeholder="NAME=KNOWN NAME")
        submitted = st.form_submit_button("Add the answers", type="primary", key=key)

    def take(user: User) -> None:
        if not (files := [File(upload.name, upload.getvalue()) for upload in uploads]):
            raise RelookError("Choose a file of answers first, and wait for it to arrive.")
        mapping, same_as = (parse_rules(filter(None, t.splitlines())) for t in (rules, same))
        options = Options({r: name for r, name in roles.items() if name}, mapping, None, per_file)
        given = round_.dataset, files, options, round_.number, same_as
        receipts[round_.id] = str(rounds.take_answers(user, *given))

    receipts = st.session_state.setdefault("receipts", {})
    if submitted:
        receipts.pop(round_.id, None)
        with errors_on_the_page():
            actions.once(key, take)
            st.rerun()
    st.text(masking.masked(receipts.get(round_.id, "")))
    if round_.is_open:
        help = "Stop waiting for answers, so that its posts can go into another round."
        subject = round_.dataset, round_.number
        actions.button("Close this round", rounds.close, *subject, about=round_.id, help=help)
