"""Which dataset is open, who is reviewing, and data kept between reruns."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import pandas as pd
import streamlit as st

from relook.core.browsing import clusters
from relook.core.experiments.results import Experiment
from relook.core.review import queues
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.current_labels import current_labels as labels_of
from relook.core.review.summary import summarise
from relook.core.rounds.report import Report, report
from relook.core.services.users import User
from relook.core.store import cluster_names, datasets, reviewers, rounds
from relook.core.store.datasets import Dataset
from relook.core.store.reviewers import Preferences
from relook.core.store.rounds import Round
from relook.core.store.runs import Run
from relook.core.store.workspace import open_workspace
from relook.dashboard.gate import SIGNED_IN

COOKIE = "relook_reviewer"  # not the address, since a shared link must not lend its name


def user() -> User:
    return User(open_workspace(), reviewer())


def dataset() -> Dataset:
    return datasets.find(open_workspace(), st.session_state.dataset)


def signed_in() -> str:
    """Empty where there is no sign-in, and visitors name themselves."""
    return unquote(st.context.headers.get(SIGNED_IN, ""))


def reviewer() -> str:
    """Empty until the visitor has read the content notice."""
    # A tab keeps its session when it reconnects, even if somebody else has signed in meanwhile.
    if st.session_state.get("signed_in") != (user := signed_in()):
        name = user or unquote(st.context.cookies.get(COOKIE, ""))
        known = reviewers.preferences(open_workspace(), name)
        st.session_state.update(
            signed_in=user, reviewer=name if known else "", preferences=known or Preferences()
        )
    return st.session_state.reviewer


def become(name: str, **changes: Any) -> None:
    """Review under this name, with its preferences and these changes to them."""
    workspace = open_workspace()
    name = signed_in() or datasets.checked_name(name.strip(), "A reviewer's")
    chosen = replace(reviewers.preferences(workspace, name) or Preferences(), **changes)
    reviewers.save_preferences(workspace, name, chosen)
    st.session_state.update(signed_in=signed_in(), reviewer=name, preferences=chosen)


def preferences() -> Preferences:
    reviewer()
    return st.session_state.preferences


def current_labels(dataset: Dataset) -> CurrentLabels:
    with st.spinner("Reading the dataset"):
        return labels_of(dataset)


def summary(dataset: Dataset) -> dict[str, Any]:
    current = current_labels(dataset)
    return _summary(current, dataset.token, current.revision)


def measured_clusters(current: CurrentLabels, run: Run) -> pd.DataFrame:
    names = cluster_names.read(current.dataset).to_dict()
    return _measured(current, run, current.dataset.token, run.id, current.revision, names)


def round_report(round_: Round) -> Report:
    dataset = round_.dataset
    others = [one.is_open for one in rounds.all_rounds(dataset)]
    return _report(
        round_,
        dataset.token,
        dataset.name,
        round_.id,
        datasets.revision(dataset),
        queues.current_run(dataset).id,
        others,
    )


def experiment(name: str) -> Experiment:
    """It keeps its bootstrap intervals for as long as its trials and datasets stay the same."""
    found = Experiment(open_workspace(), name)
    names = [one.name for one in datasets.all_datasets(found.workspace)]
    return _experiment(found, names, [(r.id, r.status, r.finished_at) for r in found.runs])


# Streamlit keys these on the arguments that have no underscore.
@st.cache_resource(max_entries=16, show_spinner=False)
def _summary(_current: CurrentLabels, *state: object) -> dict[str, Any]:
    return summarise(_current)


@st.cache_resource(max_entries=16, show_spinner=False)
def _measured(_current: CurrentLabels, _run: Run, *state: object) -> pd.DataFrame:
    return clusters.measured(_current, _run)


@st.cache_resource(max_entries=4, show_spinner=False)
def _experiment(_found: Experiment, *state: object) -> Experiment:
    return _found


@st.cache_resource(max_entries=8, show_spinner=False)
def _report(_round_: Round, *state: object) -> Report:
    return report(_round_)
