"""Which dataset is open, who is reviewing, and data kept between reruns."""

import getpass
from typing import Any

import pandas as pd
import streamlit as st

from relook.core import browsing
from relook.core.experiments.results import Experiment
from relook.core.store import datasets, runs
from relook.core.store.datasets import Dataset
from relook.core.store.runs import Run
from relook.core.store.workspace import open_workspace
from relook.core.summary import summarise


def sidebar() -> bool:
    """Draw the choices that every page shares. Returns whether there is a dataset to show."""
    names = [dataset.name for dataset in datasets.all_datasets(open_workspace())]
    if names:
        # Kept in the address, so that a reload comes back to the same place.
        st.sidebar.selectbox("Dataset", names, key="dataset", bind="query-params")
        st.sidebar.text_input(
            "Reviewer",
            placeholder=getpass.getuser(),
            help="This name goes on your decisions.",
            key="reviewer",
            bind="query-params",
        )
    return bool(names)


def dataset() -> Dataset:
    return datasets.find(open_workspace(), st.session_state.dataset)


def reviewer() -> str:
    return st.session_state.reviewer.strip() or getpass.getuser()


def summary(dataset: Dataset) -> dict[str, Any]:
    return _summary(dataset, dataset.id, datasets.revision(dataset))


def scored_posts(dataset: Dataset, map_run: Run) -> pd.DataFrame:
    scoring = runs.latest(dataset, *runs.SCORING)
    state = map_run.id, scoring and scoring.id, datasets.revision(dataset)
    return _scored_posts(dataset, map_run, state)


def experiment(name: str) -> Experiment:
    """It keeps its bootstrap intervals for as long as its trials and datasets stay the same."""
    found = Experiment(open_workspace(), name)
    names = [one.name for one in datasets.all_datasets(found.workspace)]
    return _experiment(found, names, [(r.id, r.status, r.finished_at) for r in found.runs])


# Streamlit keys these on the arguments that have no underscore.
@st.cache_resource(max_entries=16, show_spinner=False)
def _summary(_dataset: Dataset, *state: object) -> dict[str, Any]:
    return summarise(datasets.load(_dataset))


@st.cache_resource(max_entries=4, show_spinner=False)
def _experiment(_found: Experiment, *state: object) -> Experiment:
    return _found


@st.cache_resource(max_entries=3, show_spinner="Loading the map")
def _scored_posts(_dataset: Dataset, _map_run: Run, state: object) -> pd.DataFrame:
    return browsing.scored_posts(_dataset, _map_run).dropna(subset=["x", "cluster"])
