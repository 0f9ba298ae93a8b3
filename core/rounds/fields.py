"""The questions that a round's files ask, and the names of their fields."""

from typing import NamedTuple

from relook.core.dataset.questions import NONE, Question
from relook.core.store import datasets
from relook.core.store.datasets import Dataset

OURS = ("text", "context", "votes_wanted", "request", "current_label", "current_votes")
ANSWERS = ("post_id", "id", "annotator", "implication")
LONE = "label"  # the field of a file that asks one question


class Field(NamedTuple):
    name: str
    question: Question
    labels: list[str]

    @property
    def choices(self) -> list[str]:
        return [*self.labels, *[NONE] * self.question.has_several]

    @property
    def takes_none(self) -> bool:
        """Whether “none of these” can stand for a skip of it, where it does not apply."""
        return NONE in (*self.choices, self.question.skip)

    @property
    def title(self) -> str:
        if self.question.has_several:
            return f"{self.question.name}: choose all that apply"
        return "Which label fits this post?" if self.name == LONE else self.question.name


def of_dataset(dataset: Dataset) -> list[Field]:
    every = datasets.answered(dataset)

    def name(question: Question) -> str:
        is_taken = question.name in (*OURS, *ANSWERS)
        return LONE if len(every) == 1 else question.name + "_answer" * is_taken

    return [Field(name(question), question, labels) for question, labels in every.items()]


def alone(fields: list[Field], question: Question) -> Field:
    """For a tool that asks one question, and for a file with one column of answers."""
    own = next((one for one in fields if one.question == question), fields[0])
    return own._replace(name=LONE)
