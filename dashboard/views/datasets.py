"""Listing, renaming and deleting datasets."""

import streamlit as st

from relook.core.errors import RelookError, counted
from relook.core.services import Dataset, datasets
from relook.core.services.users import User
from relook.dashboard import address, session
from relook.dashboard.components import actions, masking, questions
from relook.dashboard.components.text import plain, toast


def show() -> None:
    st.header("Datasets", anchor=False)
    posts = {"Posts": st.column_config.NumberColumn(format="localized")}
    every = datasets.overview(session.user()).rename(columns=str.title)
    masking.table(every, height="content", column_config=posts)
    if not (dataset := address.dataset_if_any()):
        st.info(plain(address.missing()))
        return

    st.subheader(plain(dataset.name), anchor=False)
    if session.summary(dataset)["votes"]:
        questions.kind_form(dataset)
    key = actions.key("Rename")
    with st.form(f"form-{key}", border=False, width=480):
        st.text_input("New name", key=f"typed-{key}")
        actions.button("Rename", _rename, dataset, f"typed-{key}", key=key, submits=True)

    decided, key = sum(session.summary(dataset)["decided"].values()), actions.key("Delete")
    with st.form(f"form-{key}", width=480):
        st.write(
            f"Deleting removes its posts, votes, runs, models and {counted(decided, 'decision')} "
            "for good. Export it first if in doubt."
        )
        st.text_input("Type the dataset's name to confirm", key=f"typed-{key}")
        actions.button("Delete", _delete, dataset, f"typed-{key}", key=key, submits=True)


def _rename(user: User, dataset: Dataset, field: str) -> None:
    datasets.rename(user, dataset, st.session_state[field].strip())


def _delete(user: User, dataset: Dataset, field: str) -> None:
    if st.session_state[field].strip() != dataset.name:
        raise RelookError("That is not this dataset's name, so nothing was deleted.")
    if warning := datasets.delete(user, dataset):
        toast(warning)
    if not datasets.all_datasets(user):
        address.open_dataset(None)
