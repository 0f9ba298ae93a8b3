"""Relabel rounds: planning one, its files, its answers and its outcome."""

import streamlit as st

from relook.core.dataset.labels import parse_rules
from relook.core.errors import RelookError
from relook.core.importing.files import ENDINGS, File
from relook.core.importing.options import Options
from relook.core.services import Round, rounds
from relook.dashboard import session
from relook.dashboard.components import jobs, round_form
from relook.dashboard.components.round_form import TOOLS
from relook.dashboard.components.text import errors_as_toasts, explained, plain

NEW = "New round"


def show() -> None:
    dataset = session.dataset()
    if not (run := session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "A round's choice of posts")
    by_title = {f"Round {one.number}": one for one in rounds.all_rounds(session.user(), dataset)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Rounds", anchor=False, width="content")
        names, key = [*by_title, NEW], f"round-{dataset.id}"
        st.session_state.setdefault(key, names[max(len(by_title) - 1, 0)])
        name = st.segmented_control(
            "Round", names, required=True, key=key, label_visibility="collapsed"
        )
    if name not in by_title:
        return round_form.show(session.current_labels(dataset))
    left, right = st.columns([2, 3], gap="large")
    with left:
        _send(by_title[name])
        _receive(by_title[name])
    with right, st.spinner("Working out the outcome"):
        outcome = session.round_report(dataset, run, by_title[name].number)
        st.html(outcome.body())
        if outcome.receipt.votes:
            file = f"round-{by_title[name].number}-report.html"
            left.download_button("Download the report", outcome.html(), file, on_click="ignore")


def _send(round_: Round) -> None:
    tool = st.selectbox("**Send** it to", TOOLS, format_func=TOOLS.__getitem__, key="tool")
    try:
        files = rounds.files(session.user(), round_.dataset, round_.number, tool)
    except RelookError as error:
        st.warning(plain(explained(error)))
        return
    with st.container(horizontal=True):
        for ending, content in files.items():
            name = f"round-{round_.number}{ending}"
            st.download_button(name, content, name, icon=":material/download:", on_click="ignore")


def _receive(round_: Round) -> None:
    with st.form(f"answers-{round_.id}", border=False):
        uploads = st.file_uploader(
            "**Add answers**, all at once or as they come",
            list(ENDINGS),
            accept_multiple_files=True,
            help="Your tool's export, or a table with post_id, annotator and label.",
        )
        with st.expander("If the file needs explaining"):
            per_file = st.checkbox("Each file is one annotator's")
            roles = {r: st.text_input(f"Column with the {r}") for r in ("id", "annotator", "label")}
            rules = st.text_area("Rename labels", placeholder="FROM=TO, one a line")
            same = st.text_area("Annotators that the dataset has", placeholder="NAME=KNOWN NAME")
        submitted = st.form_submit_button("Add the answers", type="primary")
    if submitted and uploads:
        files = [File(upload.name, upload.getvalue()) for upload in uploads]
        try:
            mapping, same_as = (parse_rules(filter(None, t.splitlines())) for t in (rules, same))
            options = Options(
                {r: name for r, name in roles.items() if name}, mapping, None, per_file
            )
            receipt = rounds.take_answers(
                session.user(), round_.dataset, files, options, round_.number, same_as
            )
        except RelookError as error:
            st.error(plain(explained(error)))
        else:
            st.session_state[f"receipt-{round_.id}"] = str(receipt)
            st.rerun()
    if said := st.session_state.get(f"receipt-{round_.id}"):
        st.text(said)
    if round_.is_open:
        help = "Stop waiting for answers, so that its posts can go into another round."
        st.button("Close this round", help=help, on_click=_close, args=(round_,))


def _close(round_: Round) -> None:
    with errors_as_toasts():
        rounds.close(session.user(), round_.dataset, round_.number)
