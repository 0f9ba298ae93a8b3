"""Starting experiments, watching their trials and reading their results."""

import streamlit as st

from relook.core.errors import counted
from relook.core.experiments.results import Experiment
from relook.core.services import UNFINISHED, Status, experiments
from relook.core.services import jobs as job_services
from relook.core.services.users import User
from relook.dashboard import address, changes, session
from relook.dashboard.components import actions, choices, experiment_form, jobs
from relook.dashboard.components import experiment_results as results
from relook.dashboard.components.text import plain, toast, why_it_failed

GONE = "There is no experiment named “{}”. It may have been deleted."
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
    user = session.user()
    names = changes.watch(lambda: experiments.overview(user).name.tolist()[::-1])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("Experiments", anchor=False)
        picker = st.container(width="content")
        designing = not names or choices.switch("New trials", "designing")
        if not designing:
            with picker:
                name = choices.one_of("Experiment", "experiment", names, gone=GONE, width=260)
    if designing:
        if not names and (asked := address.one("experiment")):
            st.info(plain(GONE.format(asked)))
        st.write(
            "Each trial trains on the train split, keeps its best epoch on dev and is scored on "
            "test posts. Trials leave the review queues alone."
        )
        return experiment_form.show(address.dataset_if_any())

    experiment = session.experiment(name)
    _progress(experiment)
    if any(run.status == Status.DONE for run in experiment.runs):
        SECTIONS[choices.tabs("Show", "show", list(SECTIONS))](experiment)
    lost = f"Its {counted(len(experiment.runs), 'trial')} and their models go for good."
    actions.confirmed(
        "Delete this experiment…",
        f"Delete the experiment “{plain(name)}”?",
        lambda: st.write(lost),
        "Delete its trials and models",
        *(_delete, name),
        type="tertiary",
    )


def _progress(experiment: Experiment) -> None:
    name, trials = experiment.name, experiment.runs
    if waiting := [run.job_id for run in trials if run.status in UNFINISHED]:
        jobs.progress(lambda: experiments.history(session.user(), name), 1)
        if len(waiting) > 1:
            actions.button("Cancel all", job_services.cancel, *waiting, about=waiting)
    elif stopped := [run for run in trials if run.status != Status.DONE]:
        with st.container(horizontal=True, vertical_alignment="center"):
            why, job_ids = why_it_failed(stopped[0]), [run.job_id for run in stopped]
            st.warning(plain(f"{counted(len(stopped), 'trial')} did not finish. {why}"))
            actions.button("Resume", jobs.resume, *job_ids, about=job_ids)
            actions.button("Remove", _delete, name, True, about=job_ids)


def _delete(user: User, name: str, unfinished: bool = False) -> None:
    experiments.delete(user, name, unfinished=unfinished)
    if not experiments.history(user, name):
        address.put("experiment")
        toast(f"The experiment “{name}” has been deleted.")
