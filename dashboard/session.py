"""Who is reviewing, and data kept between reruns."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

import pandas as pd
import streamlit as st

from relook.core.browsing import clusters, topics
from relook.core.choices import Role
from relook.core.experiments.results import Experiment
from relook.core.review.current_labels import CurrentLabels
from relook.core.rounds.report import Report
from relook.core.services import (
    Dataset,
    Preferences,
    Run,
    browsing,
    datasets,
    experiments,
    open_workspace,
    rounds,
)
from relook.core.services import preferences as stored_preferences
from relook.core.services.users import User
from relook.dashboard.access import Access
from relook.dashboard.gate import SIGNED_IN

COOKIE = "relook_reviewer"  # not the address, since a shared link must not lend its name
access = Access()  # the server puts its own here


def user(name: str | None = None) -> User:
    """Ask for it inside a callback, since the role may have changed after the page was drawn."""
    return User(open_workspace(), reviewer() if name is None else name, role())


def role() -> Role:
    return access.role(signed_in())


def is_lead() -> bool:
    return role() == Role.LEAD


def dataset_names() -> list[str]:
    return [one.name for one in datasets.all_datasets(user())]


def scoring_run(dataset: Dataset) -> Run | None:
    return browsing.scoring_run(user(), dataset)


def signed_in() -> str:
    """Empty where there is no sign-in, and visitors name themselves."""
    return unquote(st.context.headers.get(SIGNED_IN, ""))


def reviewer() -> str:
    """Empty until the visitor has read the content notice."""
    # A tab keeps its session when it reconnects, even if somebody else has signed in meanwhile.
    if st.session_state.get("signed_in") != (who := signed_in()):
        name = who or unquote(st.context.cookies.get(COOKIE, ""))
        is_known = stored_preferences.read(user(name))
        st.session_state.update(signed_in=who, reviewer=name if is_known else "")
    return st.session_state.reviewer


def become(name: str, **changes: Any) -> None:
    """Review under this name, with its preferences and these changes to them."""
    name = signed_in() or name.strip()
    stored_preferences.change(user(name), bool(signed_in()), **changes)
    st.session_state.update(signed_in=signed_in(), reviewer=name)


def read_preferences() -> Preferences:
    """Before anything is drawn, since another tab may have changed them."""
    st.session_state.preferences = stored_preferences.read(user()) or Preferences()
    return preferences()


def preferences() -> Preferences:
    return st.session_state.get("preferences", Preferences())


def current_labels(dataset: Dataset) -> CurrentLabels:
    with st.spinner("Reading the dataset"):
        return datasets.labels(user(), dataset)


def summary(dataset: Dataset) -> dict[str, Any]:
    state = dataset.view, current_labels(dataset).revision
    return cached(partial(datasets.info, user(), dataset), "summary", *state)


def measured_clusters(current: CurrentLabels, run: Run) -> pd.DataFrame:
    names = clusters.named(current.dataset, run)["name"].tolist()
    state = current.dataset.view, run.id, current.revision, names
    return cached(partial(clusters.measured, current, run), "clusters", *state)


def measured_topics(current: CurrentLabels, run: Run) -> pd.DataFrame:
    names = topics.names(current.dataset, run).tolist()
    state = current.dataset.view, run.id, current.revision, names
    return cached(partial(topics.measured, current, run), "topics", *state)


def topic_pairs(current: CurrentLabels, run: Run, topic: int) -> pd.DataFrame:
    state = current.dataset.view, run.id, current.revision, topic
    return cached(partial(topics.pairs, current, run, topic), "pairs", *state)


def round_report(dataset: Dataset, run: Run, number: int) -> Report:
    marks = rounds.marks(user(), dataset)
    state = dataset.view, dataset.name, current_labels(dataset).revision, run.id, marks
    return cached(partial(rounds.outcome_so_far, user(), dataset, number), "report", number, *state)


def experiment(name: str) -> Experiment:
    """It keeps its bootstrap intervals for as long as its trials and datasets stay the same."""
    fresh = experiments.results(user(), name)
    trials = [(run.id, run.status, run.finished_at) for run in fresh.runs]
    return _experiment(fresh, dataset_names(), trials)


# Streamlit keys these on the arguments that have no underscore.
@st.cache_resource(max_entries=64, show_spinner=False)
def cached[Result](_work: Callable[[], Result], name: str, *state: object) -> Result:
    """For small results. The work is done again only when the state is new."""
    return _work()


@st.cache_resource(max_entries=4, show_spinner=False)
def _experiment(_fresh: Experiment, *state: object) -> Experiment:
    return _fresh
