"""Managing datasets, and taking them out."""

from collections.abc import Sequence

import pandas as pd

from relook.api.arguments import as_user, ask, by_name, by_question, find, user
from relook.core.services import datasets, exporting
from relook.core.services import questions as question_services

list_datasets = as_user(datasets.overview)
info = by_question(datasets.info)
questions = by_name(question_services.table)
rename = by_name(datasets.rename)


def change_question(
    dataset: str, question: str | None, kind: str, scale: Sequence[str] = ()
) -> str:
    """Make it a `choice`, `several` or `ordered` question. Words need a `scale`, lowest first."""
    return question_services.change_kind(user(), ask(dataset, question), kind, scale)


def delete(dataset: str) -> None:
    """Remove a dataset for good, with its votes, decisions, runs and models."""
    datasets.delete(user(), find(dataset))


def export(dataset: str, what: str = "dataset", *, question: str | None = None) -> pd.DataFrame:
    """The corrected `dataset`, the `relabel` queue, all `votes` or the log of `decisions`.

    It has every question, unless one is chosen.
    """
    stored = find(dataset) if question is None else ask(dataset, question).alone()
    return exporting.table(user(), stored, what)
