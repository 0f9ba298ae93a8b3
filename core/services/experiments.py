"""Planning experiments, reading their results and deleting them."""

from relook.core.experiments import trials
from relook.core.experiments.design import create_jobs, repeat_jobs
from relook.core.experiments.results import Experiment
from relook.core.services.users import User, as_is, for_leads, in_workspace
from relook.core.store import removal, runs

plan = for_leads(as_is(create_jobs))
plan_again = for_leads(in_workspace(repeat_jobs))
history = for_leads(in_workspace(runs.trials))
overview = for_leads(in_workspace(trials.overview))


@for_leads
def results(user: User, name: str) -> Experiment:
    """Its results so far: scores, classes, matrix, confusion, losses, trials and compare."""
    return Experiment(user.workspace, name)


@for_leads
def delete(user: User, name: str, *, unfinished: bool = False) -> None:
    """Remove its trials and models, or only the trials that failed or were cancelled."""
    removal.delete_experiment(user.workspace, results(user, name).name, unfinished)
