"""The warning that a batch's labels are unlike the others'."""

from functools import partial

import streamlit as st

from relook.core.services import Dataset, slices
from relook.dashboard import address, session
from relook.dashboard.components.text import plain


def warn_of_batches(parts: list[Dataset], with_link: bool = True) -> None:
    if not (warnings := [words for part in parts for words in _warnings(part)]):
        return
    cure = "Check how its file gives its labels. It can be undone under *Batches*."
    words = " ".join([*map(plain, warnings), cure if session.is_lead() else "Tell a lead."])
    if not (with_link and session.is_lead()):
        st.warning(words)
        return
    left, right = st.columns([5, 1], vertical_alignment="center")
    left.warning(words)
    right.button("Compare batches", on_click=partial(address.go, "slices", by="batch"))


def _warnings(dataset: Dataset) -> list[str]:
    run = session.scoring_run(dataset)
    state = dataset.view, session.current_labels(dataset).revision, run and run.id
    work = partial(slices.batch_warnings, session.user(), dataset)
    return session.cached(work, "odd batches", *state)
