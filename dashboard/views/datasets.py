"""Listing, renaming and deleting datasets."""

import streamlit as st

from relook.core.errors import RelookError, counted
from relook.core.services import Dataset, datasets
from relook.dashboard import session
from relook.dashboard.components.text import errors_as_toasts, plain, toast


def show() -> None:
    dataset = session.dataset()
    st.header("Datasets", anchor=False)
    st.dataframe(datasets.overview(session.user()).rename(columns=str.title), hide_index=True)

    st.subheader(plain(dataset.name), anchor=False)
    with st.form(f"rename-{dataset.id}", border=False, width=480):
        st.text_input("New name", key="new_name")
        st.form_submit_button("Rename", on_click=_rename, args=(dataset,))

    decided = sum(session.summary(dataset)["decided"].values())
    with st.form(f"delete-{dataset.id}", width=480):
        st.write(
            f"Deleting removes its posts, votes, runs, models and {counted(decided, 'decision')} "
            "for good. Export it first if in doubt."
        )
        st.text_input("Type the dataset's name to confirm", key="confirmation")
        st.form_submit_button("Delete", on_click=_delete, args=(dataset,))


def _rename(dataset: Dataset) -> None:
    name = st.session_state.new_name.strip()
    with errors_as_toasts():
        datasets.rename(session.user(), dataset, name)
        st.session_state.update(dataset=name, new_name="")


def _delete(dataset: Dataset) -> None:
    with errors_as_toasts():
        if st.session_state.confirmation != dataset.name:
            raise RelookError("That is not this dataset's name, so nothing was deleted.")
        if warning := datasets.delete(session.user(), dataset):
            toast(warning)
        st.session_state.confirmation = ""
