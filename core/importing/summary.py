"""What the report says about the votes that an import ends up with."""

import shlex
from collections import Counter
from typing import Any

import pandas as pd

from relook.core.choices import QuestionKind
from relook.core.dataset.corpus import Existing
from relook.core.dataset.labels import mapped, rules_for
from relook.core.dataset.questions import NONE, Question, options_of
from relook.core.errors import listed
from relook.core.importing.cells import items, key
from relook.core.importing.columns import QUESTION, question_name
from relook.core.importing.joined_sheets import JoinedSheets
from relook.core.importing.kinds import are_numbers
from relook.core.importing.options import Options
from relook.core.importing.published import FURTHER_QUESTIONS
from relook.core.importing.voters import like_votes


def add(joined: JoinedSheets, votes: pd.DataFrame, own: Options, existing: Existing) -> None:
    report = joined.report
    for question in joined.questions:
        if len(answers := votes.label[votes.question == question.name]):
            report.questions[question.name] = tally = _tally(question, answers)
            if question not in existing.questions:
                report.advice += _ordering(question, list(tally["labels"]))
            elif not own.new_labels:
                _note_new_labels(joined, question, answers, existing)
    report.labels = next((one["labels"] for one in report.questions.values()), {})
    others = [one.name for one in existing.questions if one.name not in report.questions]
    if report.questions and others:
        names = listed(report.questions)
        report.remarks.append(f"The votes are on {names}, and none is on {listed(others)}.")
    _note_unused_rules(joined, own, existing)
    if not (own.settles_labels or own.ordered or existing.questions):
        _note_passed_over(joined)


def may_be_ratings(kind: str, labels: list[str]) -> bool:
    return kind == QuestionKind.CHOICE and len({*labels} - {NONE}) > 2 and are_numbers(labels)


def _tally(question: Question, answers: pd.Series) -> dict[str, Any]:
    counts = Counter[str]()
    for answer, count in answers.value_counts().items():
        counts.update(dict.fromkeys(_labels(question, answer), count))
    labels = {label: counts[label] for label in question.labels_in(answers.unique())}
    tally = {"kind": str(question.kind), "votes": len(answers), "labels": labels}
    none = int((answers == NONE).sum())
    return tally | ({"none": none} if question.has_several or (none and question.skip) else {})


def _labels(question: Question, answer: str) -> list[str]:
    return options_of(answer) if question.has_several else [answer]


def _ordering(question: Question, labels: list[str]) -> list[str]:
    if not may_be_ratings(question.kind, labels):
        return []
    return [
        f"The labels of {question.name!r} are numbers, and count as unrelated classes. If they "
        f"are ratings, import them with --ordered {shlex.quote(question.name)}, or change the kind "
        "afterwards with `relook questions`."
    ]


def _note_new_labels(
    joined: JoinedSheets, question: Question, answers: pd.Series, existing: Existing
) -> None:
    known = {*existing.questions[question], *question.scale}
    # A question with one label is still being put together, as from a file for each class.
    for row, answer in answers.drop_duplicates().items() if len(known) > 1 else ():
        place = joined.sheets[joined.rows.file[row]].place(row)
        place += f", on {question.name!r}," * (len(existing.questions) > 1)
        for label in _labels(question, answer):
            if label not in known and label != question.skip:
                joined.report.unexpected_labels.setdefault(label, place)


def _note_unused_rules(joined: JoinedSheets, own: Options, existing: Existing) -> None:
    if not own.mapping:
        return
    seen = {part for raw in joined.votes.raw.unique() for part in (raw, *items(raw, ",;|#\n"))}
    seen.update(*(one.layout_mapping.values() for one in joined.answers))
    seen.update(*existing.questions.values())  # a remembered rule may have led to one
    names = [one.name for one in joined.questions] + [one.name for one in joined.answers]
    for rule, result in own.mapping.items():
        rules = rules_for({rule: result}, names)
        if result and all(mapped(value, rules) is None for value in seen):
            joined.report.remarks.append(f"No label matched the rule {rule}={result}.")


def _note_passed_over(joined: JoinedSheets) -> None:
    """The answers that Relook's own choice of columns has left as metadata."""
    remarks, advice = [], []
    for sheet in joined.sheets:
        columns, title = sheet.columns, sheet.table.title
        if flags := FURTHER_QUESTIONS.get(sheet.layout.name):
            advice.append(
                f"{sheet.layout.name} has more answers than these. They come in with {flags}."
            )
        written = [n for n in columns.free if QUESTION.match(n) and (sheet.cells[n] != "").any()]
        if written and sheet.layout.is_tool:
            names = listed(map(question_name, written))
            remarks.append(f"{title}: kept as metadata, as they are no choices: {names}")
        is_wide = len(columns["votes"]) > 1 and not sheet.layout.signature
        others = like_votes(columns["votes"], columns) if is_wide else []
        if names := listed(name for name in others if key(name) != "label"):
            remarks.append(f"{title}: kept as metadata, though they hold the same labels: {names}")
    joined.report.remarks += remarks
    joined.report.advice += dict.fromkeys(advice)
