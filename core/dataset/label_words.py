"""A label in a sentence."""

from collections.abc import Iterable

from relook.core.dataset.questions import YES, Question


def in_words(labels: Iterable[str], question: Question) -> list[str]:
    """Quoted. An option's yes and no are “racist” and not “racist”."""
    if question.option:
        return [f"{'not ' * (label != YES)}“{question.option}”" for label in labels]
    return [f"“{label}”" for label in labels]
