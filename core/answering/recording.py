"""Taking one person's answer to one post."""

from collections.abc import Mapping, Sequence

import pandas as pd

from relook.core.answering.tally import Stored, stored
from relook.core.dataset.questions import NONE, answer_of
from relook.core.errors import RelookError
from relook.core.importing import follow_ups
from relook.core.store import entries
from relook.core.store.entries import SharedRound

LONGEST = 2_000  # characters of an implication
type Chosen = Mapping[str, Sequence[str]]  # labels or options, by the id of their question


def record(
    round_: SharedRound, person: str, post_id: int, token: str, chosen: Chosen, implication: str
) -> None:
    """With nothing chosen it is a skip. The same token is stored once."""
    known, answers = stored(round_), {}
    asked = {str(one.question.id): one for one in known.fields}
    for key, labels in chosen.items():
        field = asked.get(key)
        is_valid = field and {*labels} <= {*field.choices}
        if not (field and is_valid and (field.question.has_several or len(labels) <= 1)):
            raise RelookError("A question has been changed meanwhile, so an answer was not saved.")
        if labels:
            answers[key] = answer_of(labels) if field.question.has_several else labels[0]
    if answers:
        for question in known.required(round_.dataset.question):
            if str(question.id) not in answers:
                raise RelookError(f"{question.name!r} needs an answer, so a post was not saved.")
        answers |= _not_applying(known, answers)
    entries.add(round_, person, post_id, token, answers, implication.strip()[:LONGEST])


def _not_applying(known: Stored, answers: dict[str, str]) -> dict[str, str]:
    """A follow-up that is left out as it does not apply is answered “none of these”."""
    by_name = {one.question.name: one for one in known.fields}
    row = {name: answers.get(str(one.question.id), "") for name, one in by_name.items()}
    skipped = follow_ups.skipped(pd.DataFrame([row]), known.skips) if known.skips else {}
    return {
        str(by_name[name].question.id): NONE
        for name, rows in skipped.items()
        if len(rows) and by_name[name].takes_none
    }
