"""Answers as they were written, turned into votes on questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from relook.core.choices import QuestionKind, SeveralLabels
from relook.core.dataset.corpus import Existing
from relook.core.dataset.labels import label_key, mapped, one_spelling, renamed
from relook.core.dataset.questions import NONE, Question, answer_of, options_of
from relook.core.errors import Cure, RelookError, counted, listed
from relook.core.importing import follow_ups, kinds, limits
from relook.core.importing.answers import Answers
from relook.core.importing.cells import as_list
from relook.core.importing.follow_ups import Skips
from relook.core.importing.guards import (
    refuse_free_text,
    refuse_names,
    refuse_numbered_ticks,
    refuse_scraps,
)
from relook.core.importing.matching import Matcher
from relook.core.importing.several import parts_of

COLUMNS = ["question", "annotator", "label", "raw", "source"]
OUTCOMES = {"skip": "no vote", "first": "the first counts", "combine": "they count as one label"}


def read_votes(
    every: list[Answers], matcher: Matcher, posts: pd.Series
) -> tuple[list[Question], pd.DataFrame, Skips]:
    """The questions, and `COLUMNS` for each vote under its row's position."""
    matched = matcher.questions(every)
    ordered = kinds.called_ordered(matched, matcher.options)
    is_only = len(set(matched.values())) == 1
    votes = {}
    for question in dict.fromkeys(matched.values()):
        own = [one for one in every if matched[one] == question]
        reader = QuestionReader(question, own, matcher, is_only)
        reader.settle_kind(ordered.get(question))
        votes[reader] = reader.votes()
    skips, skipped = _follow_ups(votes, posts, matcher.existing)
    frames = [pd.DataFrame(columns=COLUMNS, index=pd.Index([], int), dtype="str")]
    for reader, cast in votes.items():
        frames += [cast, *reader.empty_cells(skipped.get(reader.question.name, pd.Index([])))]
    return [reader.question for reader in votes], pd.concat(frames).sort_index(kind="stable"), skips


def _follow_ups(
    votes: dict[QuestionReader, pd.DataFrame], posts: pd.Series, existing: Existing
) -> tuple[Skips, dict[str, pd.Index]]:
    if len(votes) < 2:
        return {}, {}
    columns, open_to_none = {}, []
    for reader, cast in votes.items():
        blanks = [pd.Series("", rows) for rows in reader.empty.values()]
        answers = pd.concat([cast.label, *blanks])
        columns[reader.question.name] = answers[~answers.index.duplicated(keep=False)]
        is_kept = all(renamed(NONE, rules, {}) for rules in reader.rules.values())
        if reader.is_new and is_kept:
            open_to_none.append(reader.question.name)
    table = pd.DataFrame(columns)
    skips = follow_ups.remembered(existing.readings) | follow_ups.find(table, posts, open_to_none)
    return skips, follow_ups.skipped(table, skips)


@dataclass(eq=False)
class QuestionReader:
    question: Question
    every: list[Answers]
    matcher: Matcher
    is_only: bool  # of the import's questions

    def __post_init__(self) -> None:
        self.is_new = self.question not in self.matcher.existing.questions
        self.stored = [*self.matcher.existing.questions.get(self.question, ())]
        self.rules = {one: self.matcher.rules(one, self.question) for one in self.every}
        self.mode = self.matcher.options.several_labels
        self.choices: dict[Answers, dict[str, list[str]]] = {}  # the labels in each cell
        self.empty: dict[Answers, pd.Index] = {}  # the rows without an answer
        self.about = "" if self.is_only else f" on {self.question.name!r}"

    @property
    def known(self) -> list[str]:
        """The labels that the dataset has, and those of the scale."""
        return [*self.stored, *self.question.scale]

    def settle_kind(self, called_ordered: str | None) -> None:
        question, options = self.question, self.matcher.options
        if called_ordered is not None:
            ordered = kinds.as_ordered(question, options.ordered[called_ordered])
            if self.is_new:
                self.question = ordered
            elif not question.is_ordered or ordered.scale not in ((), question.scale):
                self.matcher.report.remarks.append(
                    f"The dataset has the question {question.name!r} already, so its kind and "
                    "its scale stay as they are. `relook questions` changes them."
                )
        elif self.is_new and (scale := self._scale_in_file()) is not None:
            self.question = kinds.as_ordered(question, scale)
        is_open = self.is_new and not self.question.is_ordered
        is_called_several = question.name in options.several
        keeps = is_called_several or self.mode == SeveralLabels.KEEP
        is_meant = is_called_several or self.is_only
        self._read_cells(
            question.has_several or (is_open and keeps), question.has_several or is_meant
        )
        found = [labels for cells in self.choices.values() for labels in cells.values()]
        if not is_open:
            return
        if kinds.is_rating(self.every) and kinds.are_numbers({x for one in found for x in one}):
            self.question = kinds.as_ordered(question, ())
        elif kinds.are_all_lists(self.every, options) or (
            keeps
            and (is_meant or kinds.has_empty_list(self.every) or any(len(x) > 1 for x in found))
        ):
            self.question = replace(question, kind=QuestionKind.SEVERAL)

    def votes(self) -> pd.DataFrame:
        votes = pd.concat(self._cast(one) for one in self.every)
        if self.question.has_several:
            votes["label"] = _respelled_answers(votes.label, self.known)
        else:
            votes["label"] = one_spelling(votes.label, self.known)
        self._refuse_unplaced(votes)
        labels = self.question.labels_in(votes.label.unique())
        refuse_scraps(self.every[0], labels)
        limits.check_labels({*self.known, *labels})
        return votes.assign(question=self.question.name)[COLUMNS]

    def empty_cells(self, skipped: pd.Index) -> Iterator[pd.DataFrame]:
        """Accounts for them. Those in the rows that `skipped` a follow-up are votes."""
        for one, rows in self.empty.items():
            label = renamed(NONE, self.rules[one], {})
            votes = one.votes[one.votes.index.isin(rows.intersection(skipped)) & bool(label)]
            one.sheet.note(
                rows.difference(votes.index), f"no vote{self.about}, as the label is empty"
            )
            reason = f"“{label}”{self.about}, as another answer says that it does not apply"
            one.sheet.note(votes.index, reason)
            votes = votes.assign(question=self.question.name, label=label, source=one.source)
            self._refuse_unplaced(votes)
            yield votes[COLUMNS]

    def _scale_in_file(self) -> list[str] | None:
        """With its labels renamed as the votes are."""
        for one in self.every:
            if (scale := one.sheet.table.scales.get(one.name)) is not None:
                labels = (renamed(label, self.rules[one], {label: label}) for label in scale)
                return [*dict.fromkeys(filter(None, labels))]
        return None

    def _read_cells(self, freely: bool, at_commas: bool) -> None:
        cells = list(dict.fromkeys(raw for one in self.every for raw in one.votes.raw.unique()))
        for one in self.every:
            rules, layouts = self.rules[one], one.layout_mapping
            # A layout's classes give way to the ratings that they were made from.
            if self.question.unplaced(layouts.values()):
                layouts = {}
            layouts = {label: label for label in self.question.scale} | layouts
            # A rule for the whole cell settles one that holds several labels.
            whole = [cell for cell in cells if rules and mapped(cell, rules) is not None]
            if self.question.is_ordered or one.sheet.columns["counts"]:
                whole += [cell for cell in cells if as_list(cell) is None]
            parts = parts_of(
                cells, self.known + whole, one.sheet.layout.label_separator, freely, at_commas
            )
            parts |= {cell: [cell] for cell in whole}
            parts = {raw: parts[raw] for raw in one.votes.raw.unique()}
            refuse_free_text(one, {part for found in parts.values() for part in found}, rules)
            if "none" not in map(label_key, self.known) and _is_none_among_numbers(parts):
                layouts = layouts | {"none": ""}
            self.choices[one] = {}
            for raw, found in parts.items():
                labels = (renamed(label, rules, layouts).strip() for label in found)
                self.choices[one][raw] = [*dict.fromkeys(filter(None, labels))]

    def _cast(self, one: Answers) -> pd.DataFrame:
        sheet, votes, choices = one.sheet, one.votes, self.choices[one]
        if self.question.has_several:
            labels = {raw: _answer(raw, found) for raw, found in choices.items()}
            several, blank = votes.index[:0], [""]
        else:
            labels = {raw: _one_label(found, self.mode) for raw, found in choices.items()}
            is_several = votes.raw.isin([raw for raw in choices if len(choices[raw]) > 1])
            several, blank = votes.index[is_several], ["", "[]"]
            if len(several) and self.mode not in OUTCOMES:
                raise self._several_refusal(one, votes[is_several])
        votes = votes.assign(label=votes.raw.map(labels).astype("str"), source=one.source)
        written = ~votes.raw.str.strip().isin(blank)
        self.empty[one] = one.rows[~one.rows.isin(votes.index[written])]
        sheet.note(several, f"several labels{self.about}, so {OUTCOMES.get(self.mode or '')}")
        if (unused := (votes.label == "") & written & ~votes.index.isin(several)).any():
            reason = f"no vote{self.about}, as the label is {listed(votes.raw[unused].unique(), 5)}"
            sheet.note(votes.index[unused], reason)
        cast = votes[votes.label != ""]
        if self.is_new and not self.mode:
            refuse_numbered_ticks(one)
        refuse_names(one, cast, self.known)
        idle = set(votes.annotator.unique()) - set(cast.annotator.unique()) - {""}
        if idle and sheet.columns["label"] and self.is_only:
            sheet.report.remarks.append(
                f"{sheet.table.title} names {counted(len(idle), 'annotator')} with no vote."
            )
        return cast

    def _several_refusal(self, one: Answers, votes: pd.DataFrame) -> RelookError:
        sheet, name = one.sheet, self.question.name
        cause = (
            f"{sheet.table.title} has {counted(len(votes), 'vote')} with several labels"
            f"{self.about}, such as {listed(votes.raw[:1])} at "
            f"{sheet.table.unit} {sheet.lines[votes.index[0]]}."
        )
        others = Cure("If the list holds different people's votes, name its column", "votes", "COL")
        if self.is_new and not self.question.is_ordered:
            cure = Cure("Choose keep, skip, first or combine for them", "several-labels")
            return RelookError(cause, cure, others)
        cure = Cure("Choose skip, first or combine for them", "several-labels")
        return RelookError(f"{cause} The question {name!r} takes one answer.", cure, others)

    def _refuse_unplaced(self, votes: pd.DataFrame) -> None:
        if not (strays := self.question.unplaced(votes.label.unique())):
            return
        row = votes.index[votes.label == strays[0]][0]
        sheet = next(one.sheet for one in self.every if row in one.rows)
        name, scale = self.question.name, self.question.scale
        fault = f"is not on its scale, {listed(scale)}" if scale else "is no number"
        cures = [Cure("Rename it, or make it no vote by giving no new name,", "map", "FROM=TO")]
        if self.is_new:
            value = f"{name}=LOW,...,HIGH"
            cures.append(Cure("list all the labels from the lowest", "ordered", value))
        raise RelookError(
            f"{sheet.place(row)} answers the ordered question {name!r} with "
            f"{listed(strays[:1])}, which {fault}.",
            *cures,
        )


def _is_none_among_numbers(parts: dict[str, list[str]]) -> bool:
    """Python writes None for a missing number. Among words it may be a label."""
    keys = {label_key(renamed(part, {}, {})) for found in parts.values() for part in found} - {""}
    others = keys - {"none"}
    return "none" in keys and (kinds.are_numbers(others) or others == {"true", "false"})


def _answer(raw: str, labels: list[str]) -> str:
    """An empty list says that none applies, but an empty cell says nothing."""
    options = [" ".join(label.split()) for label in labels]
    return answer_of(options) if options or as_list(raw) == [] else ""


def _one_label(labels: list[str], mode: str | None) -> str:
    if len(labels) > 1 and mode == SeveralLabels.SKIP:
        return ""
    return " + ".join(sorted(labels) if mode == SeveralLabels.COMBINE else labels[:1])


def _respelled_answers(answers: pd.Series, known: Sequence[str]) -> pd.Series:
    options = {answer: options_of(answer) for answer in answers.unique()}
    written = pd.Series([one for found in options.values() for one in found], dtype="str")
    spelled = dict(zip(written, one_spelling(written, known), strict=True))
    tidy = {answer: answer_of(spelled[one] for one in found) for answer, found in options.items()}
    return answers.map(tidy).astype("str")
