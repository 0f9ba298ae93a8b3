"""Second opinions: adding one, asking a judge for one, and comparing one with the labels."""

import streamlit as st

from relook.core.errors import counted
from relook.core.importing.files import File
from relook.core.services import Dataset, batches, opinions
from relook.core.services.users import User
from relook.dashboard import address, changes, session
from relook.dashboard.components import (
    actions,
    choices,
    guideline,
    jobs,
    judge_form,
    model_or_label,
    reports,
    uploads,
)
from relook.dashboard.components.text import errors_on_the_page, plain

SAW_LABELS = {False: "No, or these are its out-of-fold predictions", True: "Yes, it was"}
FILES = (
    "A file with `id` and either `chance_of_LABEL` columns or `verdict`. For implications it has "
    "`id`, `implication` and `fits`. It may cover only some posts."
)


def show() -> None:
    dataset = address.dataset()
    changes.watch(lambda: batches.marks(session.user(), dataset))
    sections = {
        "Your models": _own,
        "Model or label?": model_or_label.show,
        "Judge": judge_form.show,
        "Guideline": guideline.editor,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Opinions", anchor=False, width="content")
        section = choices.tabs("Section", "section", list(sections))
    with st.container():
        jobs.dataset_progress(dataset)
    sections[section](dataset)


def _own(dataset: Dataset) -> None:
    left, right = st.columns([2, 3], gap="large")
    with right:
        every = opinions.table(session.user(), dataset)
        if every.empty:
            st.info(
                "A second opinion is another model's view of your posts. Relook learns from the "
                "votes how far to trust it, and never counts it as a vote."
            )
        for one in every.itertuples():
            with st.container(border=True):
                noun = "post" if one.about == "labels" else "implication"
                st.markdown(f"**{plain(one.name)}**, on {counted(one.covers, noun)}")
                st.write(plain(one.effect))
                if one.doubt:
                    again = "If it was, add its file again and answer Yes."
                    st.warning(plain(f"Was it trained on these labels? {one.doubt} {again}"))
        if len(every):
            st.caption("To take one away, undo it on the Batches page.")
    with left, errors_on_the_page("opinion"):
        _add(dataset)


def _add(dataset: Dataset) -> None:
    key = actions.key("Add the opinion")
    files, upload_key = uploads.ask(FILES, key)
    if not files:
        return
    state = dataset.view, batches.marks(session.user(), dataset), upload_key
    report = session.cached(
        lambda: opinions.preview(session.user(), dataset, files), "opinion", *state
    )
    reports.details(report, key)
    fresh = uploads.suggested_name(files)
    help = "Files of one name add up, and the later counts where both cover a post."
    st.text_input("Whose opinion is it?", fresh, key=f"name-{key}", help=help)
    saw_labels = st.radio(
        "Was the model trained on these labels?",
        SAW_LABELS,
        None,
        SAW_LABELS.__getitem__,
        f"saw-{key}",
        "Such a model repeats their errors, so it counts on test posts alone.",
    )
    look = {"key": key, "type": "primary", "disabled": saw_labels is None}
    actions.button("Add the opinion", _store, dataset, files, key, **look)


def _store(user: User, dataset: Dataset, files: list[File], key: str) -> None:
    name, saw_labels = st.session_state[f"name-{key}"].strip(), st.session_state[f"saw-{key}"]
    report = opinions.add(user, dataset, files, name, saw_labels)
    jobs.rank_again(user, dataset)
    st.toast(plain(report.remarks[-1]))
