"""Starting experiments, watching their trials and reading their results."""

import streamlit as st

from relook.core.errors import counted
from relook.core.experiments.results import Experiment
from relook.core.services import UNFINISHED, Status, experiments
from relook.dashboard import session
from relook.dashboard.components import experiment_form, jobs
from relook.dashboard.components import experiment_results as results
from relook.dashboard.components.text import errors_as_toasts, plain, why_it_failed

SECTIONS = {
    "Scores": results.scores,
    "Classes": results.classes,
    "Across datasets": results.matrix,
    "Settings": results.settings,
    "Curves": results.curves,
    "Compare": results.compare,
    "Trials": results.trials,
}


def show() -> None:
    dataset = session.dataset()
    names = experiments.overview(session.user()).name.tolist()[::-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("Experiments", anchor=False)
        name = names and st.selectbox("Experiment", names, key="experiment_name", width=260)
        designing = not names or st.toggle("New trials", key="designing")
    if designing or not name:
        st.write(
            "Each trial trains on the train split, keeps its best epoch on dev and is scored on "
            "test posts. Trials leave the review queues alone."
        )
        return experiment_form.show(dataset)

    experiment = session.experiment(name)
    _progress(experiment)
    if any(run.status == Status.DONE for run in experiment.runs):
        section = st.segmented_control(
            "Show", SECTIONS, default="Scores", required=True, label_visibility="collapsed"
        )
        SECTIONS[section](experiment)
    with st.popover("Delete this experiment", type="tertiary"):
        st.button("Delete its trials and models", on_click=_delete, args=(experiment,))


def _progress(experiment: Experiment) -> None:
    name, trials = experiment.name, experiment.runs
    if waiting := [run.job_id for run in trials if run.status in UNFINISHED]:
        jobs.progress(lambda: experiments.history(session.user(), name), 1)
        if len(waiting) > 1:
            st.button("Cancel all", on_click=jobs.cancel, args=waiting)
    elif stopped := [run for run in trials if run.status != Status.DONE]:
        with st.container(horizontal=True, vertical_alignment="center"):
            why = why_it_failed(stopped[0])
            st.warning(plain(f"{counted(len(stopped), 'trial')} did not finish. {why}"))
            st.button("Resume", on_click=jobs.resume, args=[run.job_id for run in stopped])
            st.button("Remove", on_click=_delete, args=(experiment, True))


def _delete(experiment: Experiment, unfinished: bool = False) -> None:
    with errors_as_toasts():
        experiments.delete(session.user(), experiment.name, unfinished=unfinished)
