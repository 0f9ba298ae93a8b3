"""What annotators are asked about each post.

An algorithm sees one question at a time, and a question with several answers as one yes-or-no
question for each of its options.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from relook.core.choices import QuestionKind
from relook.core.dataset.labels import NUMBER, label_key
from relook.core.errors import RelookError, listed

NO, YES = "no", "yes"
NONE = "none of these"
SEPARATOR = "\n"  # between the options of one stored answer; no label holds it


class Ratings(list[str]):
    """An ordered question's labels, lowest first."""


@dataclass(frozen=True)
class Question:
    name: str = "label"
    kind: QuestionKind = QuestionKind.CHOICE
    scale: tuple[str, ...] = ()  # ordered labels, lowest first; numbers need none
    id: int = 0  # once it is stored
    option: str = ""  # of a question with several answers, where this stands for that one alone

    @property
    def title(self) -> str:
        return f"{self.name}: {self.option}" if self.option else self.name

    @property
    def key(self) -> str:
        """What is worked out for a question holds for as long as this stays the same."""
        return SEPARATOR.join([str(self.id), self.kind, self.option, *self.scale])

    @property
    def is_ordered(self) -> bool:
        return self.kind == QuestionKind.ORDERED

    @property
    def has_several(self) -> bool:
        return self.kind == QuestionKind.SEVERAL

    @property
    def skip(self) -> str | None:
        """The vote that a rating does not apply. It has no place on the scale, and is no label."""
        return NONE if self.is_ordered and NONE not in self.scale else None

    @property
    def whole(self) -> Question:
        return replace(self, option="")

    def parts(self, labels: Iterable[str]) -> list[Question]:
        """As algorithms see it. `labels` are those of the whole question."""
        return [replace(self, option=one) for one in labels] if self.has_several else [self]

    def labels_in(self, answers: Iterable[str]) -> list[str]:
        """In their order, the labels or options that these stored answers and the scale hold."""
        if self.has_several:
            return sorted({option for answer in answers for option in options_of(answer)})
        labels = set(answers) - {self.skip}
        if self.is_ordered and not self.scale:
            return sorted(labels, key=lambda label: float(label_key(label)))
        return [*self.scale, *sorted(labels.difference(self.scale))]

    def outcomes(self, answers: Iterable[str]) -> list[str]:
        """What a post's label can be. Taken whole, several answers count as one."""
        if self.has_several:
            return [NO, YES] if self.option else sorted(set(answers))
        return self.labels_in(answers)

    def listed(self, labels: Iterable[str]) -> list[str]:
        return Ratings(labels) if self.is_ordered else list(labels)

    def unplaced(self, labels: Iterable[str]) -> list[str]:
        """Those that an ordered question cannot take, since they have no place in its order."""
        if not self.is_ordered:
            return []
        labels = [label for label in labels if label != self.skip]
        if self.scale:
            return [label for label in labels if label not in self.scale]
        return [label for label in labels if not NUMBER.fullmatch(label_key(label))]

    def values(self, labels: list[str]) -> np.ndarray | None:
        """Where each label lies on an ordered question's scale. None for other kinds."""
        if not self.is_ordered:
            return None
        own = range(len(labels)) if self.scale else map(label_key, labels)
        return np.array([float(value) for value in own])

    def seen(self, answers: pd.Series) -> pd.Series:
        """Stored answers as this question's labels. An empty one stays so."""
        if not self.option:
            return answers
        labels = {one: YES if self.option in options_of(one) else NO for one in answers.unique()}
        return answers.map(labels | {"": ""}).astype("str")


type Answered = Mapping[Question, Sequence[str]]  # each with its labels or options


def named(parts: Sequence[Question], name: str) -> Question:
    """A whole question, or an option as `question: option` or, if that is clear, by itself."""

    def key(words: str) -> str:
        return "".join(words.split()).casefold()

    every = list(dict.fromkeys([*(part.whole for part in parts), *parts]))
    for fits in (
        [one for one in every if one.title == name],
        [one for one in every if key(one.title) == key(name)],
        [one for one in parts if one.option and key(one.option) == key(name)],
    ):
        if len(fits) == 1:
            return fits[0]
    raise RelookError(f"No question is named {name!r}. There is {listed(q.title for q in every)}.")


def answer_of(options: Iterable[str]) -> str:
    """How an answer to a question with several answers is stored."""
    return SEPARATOR.join(sorted(filter(_is_option, set(options)))) or NONE


def options_of(answer: str) -> list[str]:
    return list(filter(_is_option, answer.split(SEPARATOR)))


def _is_option(label: str) -> bool:
    return label_key(label) not in ("", "none", NONE, "none of the above")
