"""Planning experiments, reading their results and deleting them."""

import pandas as pd

from relook.core.experiments import trials
from relook.core.experiments.design import Design, create_jobs
from relook.core.experiments.results import Experiment
from relook.core.services.users import User, for_leads
from relook.core.store import removal, runs


@for_leads
def plan(user: User, design: Design) -> list[int]:
    return create_jobs(design)


@for_leads
def results(user: User, name: str) -> Experiment:
    """Its results so far: scores, classes, matrix, confusion, losses, trials and compare."""
    return Experiment(user.workspace, name)


@for_leads
def history(user: User, name: str) -> list[runs.Run]:
    return runs.trials(user.workspace, name)


@for_leads
def overview(user: User) -> pd.DataFrame:
    return trials.overview(user.workspace)


@for_leads
def delete(user: User, name: str, *, unfinished: bool = False) -> None:
    """Remove its trials and models, or only the trials that failed or were cancelled."""
    removal.delete_experiment(user.workspace, results(user, name).name, unfinished)
