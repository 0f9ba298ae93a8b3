"""The kind of a new question: one choice, several answers, or a place on a scale."""

from collections.abc import Collection
from dataclasses import replace

from relook.core.choices import QuestionKind, SeveralLabels
from relook.core.dataset.labels import NUMBER, label_key
from relook.core.dataset.questions import NONE, Question
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.answers import Answers
from relook.core.importing.cells import as_list, key
from relook.core.importing.options import Options


def called_ordered(matched: dict[Answers, Question], options: Options) -> dict[Question, str]:
    """The name under which `options.ordered` has each. It may be the question's or a column's."""
    found: dict[Question, str] = {}
    for name in options.ordered:
        meant = [question for one, question in matched.items() if _goes_by(name, one, question)]
        if not meant:
            names = listed(dict.fromkeys(question.name for question in matched.values()))
            raise RelookError(
                f"No question or column of answers is named {name!r}. The files answer "
                f"{names or 'no question'}.",
                Cure("Name one of those, or a column that is to be a question,", "ordered", "COL"),
            )
        found |= dict.fromkeys(meant, name)
    return found


def as_ordered(question: Question, scale: Collection[str]) -> Question:
    return replace(question, kind=QuestionKind.ORDERED, scale=tuple(scale))


def is_rating(every: list[Answers]) -> bool:
    return any(name in one.sheet.table.ratings for one in every for name in one.columns)


def are_all_lists(every: list[Answers], options: Options) -> bool:
    """As Relook's export of votes marks a question with several answers."""
    return options.several_labels in (None, SeveralLabels.KEEP) and all(
        one.sheet.columns["question_column"]
        and all(as_list(cell) is not None for cell in one.votes.raw.unique() if cell)
        for one in every
    )


def has_empty_list(every: list[Answers]) -> bool:
    """As it was written. A row of columns without a tick may only be unanswered."""
    return any(
        one.columns[0] in one.sheet.cells and (one.votes.raw.str.strip() == "[]").any()
        for one in every
    )


def are_numbers(labels: Collection[str]) -> bool:
    """Apart from the answer of those who skipped a follow-up."""
    keys = {*map(label_key, labels)} - {NONE}
    return bool(keys) and all(map(NUMBER.fullmatch, keys))


def _goes_by(name: str, one: Answers, question: Question) -> bool:
    columns = one.sheet.columns
    if key(name) in (key(question.name), key(one.name), key(",".join(one.columns))):
        return True
    column = columns.find("label", name)
    # Columns of votes or counts have no name, so any will do that is not another column's.
    return column in one.columns or not (one.name or (column and key(name) != "label"))
