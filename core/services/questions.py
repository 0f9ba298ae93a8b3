"""Choosing among a dataset's questions, listing them, and changing one's kind."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from relook.core.answering import counting
from relook.core.choices import QuestionKind, choose
from relook.core.dataset.questions import named
from relook.core.review import summaries
from relook.core.services.users import User, for_leads, for_reviewers
from relook.core.store import locks, questions
from relook.core.store.datasets import Dataset


@for_reviewers
def ask(user: User, dataset: Dataset, question: str | None = None) -> Dataset:
    """The dataset as seen through the question or the option of this name, or else the first."""
    if question is None:
        return dataset.about(dataset.questions[0])
    return dataset.about(named(dataset.parts, str(question)))


@for_reviewers
def table(user: User, dataset: Dataset) -> pd.DataFrame:
    """One row a question, with its kind, its number of votes and its labels or options."""
    rows = [
        (name, one["kind"], one["votes"], list(one["labels"]))
        for name, one in summaries.of_questions(dataset).items()
    ]
    return pd.DataFrame(rows, columns=["question", "kind", "votes", "labels"])


@for_leads
def change_kind(user: User, dataset: Dataset, kind: str, scale: Sequence[str] = ()) -> str:
    """Votes and decisions stay as they are. Returns what to do next."""
    counting.count_all(dataset)  # while they still fit the question
    old = dataset.question.whole
    with locks.holding(user.workspace, locks.BATCHES), user.workspace.writing() as connection:
        wanted = replace(old, kind=choose(QuestionKind, kind), scale=tuple(map(str, scale)))
        if questions.change(connection, dataset.id, wanted) == old:
            return f"{old.name!r} is of that kind already."
    return f"{old.name!r} is now of the kind {kind}. Scan the dataset to see its flags."
