"""Which of a dataset's questions a file's answers are about, or whether they make a new one."""

from collections.abc import Iterable
from dataclasses import dataclass

from relook.core.dataset.corpus import Existing
from relook.core.dataset.labels import label_key, renamed, rules_for
from relook.core.dataset.questions import Question
from relook.core.errors import Cure, RelookError, listed
from relook.core.importing.answers import Answers
from relook.core.importing.cells import key
from relook.core.importing.columns import question_name
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.importing.several import parts_of


@dataclass
class Matcher:
    options: Options
    own: Options  # without what the dataset remembers
    existing: Existing
    report: Report

    def questions(self, every: list[Answers]) -> dict[Answers, Question]:
        """A stored question, or a new one whose kind is still open."""
        sheets = [id(one.sheet) for one in every]
        given = _keys(one.name for one in every if self._is_given(one))
        is_lone = len(set(sheets)) == len(sheets) and len(given) < 2
        is_lone &= not any(one.sheet.columns["question_column"] for one in every)
        if name := self.options.question:
            if not is_lone:
                raise RelookError(
                    f"Only one column can answer {name!r}, but there are "
                    f"{listed(dict.fromkeys(one.source for one in every))}.",
                    Cure("Choose one", "label", "COL"),
                )
            return dict.fromkeys(every, self._stored(name) or Question(name.strip()))
        new: dict[str, Question] = {}
        matched = {}
        for one in every:
            name = self._common_name(every) if is_lone else one.name or "label"
            question = self._named_alike(one) or self._unnamed(one, is_lone)
            matched[one] = question or new.setdefault(key(name), Question(name))
        self._refuse_rivals(matched)
        return matched

    def rules(self, answers: Answers, question: Question) -> dict[str, str]:
        """A remembered rule that names no question is about the first."""
        names = [question.name, answers.name]
        is_first = question == next(iter(self.existing.questions), question)
        own = self.own.mapping
        remembered = {rule: new for rule, new in self.options.mapping.items() if rule not in own}
        return rules_for(own, names) | rules_for(remembered, names, aimed_only=not is_first)

    def _is_given(self, one: Answers) -> bool:
        columns = one.sheet.columns
        names = [*self.own.named("label"), *self.own.ordered]
        return bool(one.name) and any(columns.find("label", n) in one.columns for n in names)

    def _stored(self, name: str) -> Question | None:
        return next((one for one in self.existing.questions if key(one.name) == key(name)), None)

    def _common_name(self, every: list[Answers]) -> str:
        """Files that have one column of answers each share a question, whatever they call it."""
        first = every[0]
        if not first.name:
            names = [name for name in self.own.ordered if not first.sheet.columns.find("", name)]
            return next((name for name in names if "," not in name), "label")
        is_generic = first.sheet.is_one_annotators(self.options) and not self._is_given(first)
        return "label" if is_generic or len(_keys(one.name for one in every)) > 1 else first.name

    def _named_alike(self, one: Answers) -> Question | None:
        """By its name, or as the same columns were read before."""
        if one.name == "label" and one.sheet.table.is_from_relook:
            return next(iter(self.existing.questions), None)
        earlier = self._earlier(one)
        usual = {name for name, was_told in earlier if not was_told}
        question = self._stored(one.name) if one.name else None
        if not question and len({name for name, _ in earlier}) == len(usual) == 1:
            question = self._stored(*usual)
            if question and one.name:
                self._say(one, question)
        if question and any(name != question.name for name, _ in earlier):
            self.report.assumed = {one.source: question.name}
        return question

    def _earlier(self, one: Answers) -> set[tuple[str, bool]]:
        """The questions that such columns have answered, and whether the user had to say so."""
        found = set()
        for reading in self.existing.readings:
            old = Options(**reading["options"])
            if "questions" in reading:
                sources = reading["questions"].items()
                found |= {(q, bool(old.question)) for s, q in sources if _is_from(s, one)}
            elif self.existing.questions:
                # A batch that names no questions answered the first.
                is_same = any(set(one.columns) <= set(header) for header in reading["headers"])
                if old.named("label") or self._is_given(one):
                    is_same = key(one.name) in _keys(old.named("label"))
                found |= {(next(iter(self.existing.questions)).name, False)} if is_same else set()
        return found

    def _unnamed(self, one: Answers, is_lone: bool) -> Question | None:
        """The stored question that answers under another name are about, if any."""
        stored = list(self.existing.questions)
        if not stored or (one.name and one.sheet.columns["question_column"]):
            return None
        if len(stored) > 1:
            if self._is_given(one):
                return None
            raise RelookError(
                f"{one.sheet.table.title} has answers under {listed([one.source])}, and the "
                f"dataset has the questions {listed(question.name for question in stored)}.",
                Cure("Say which they answer, or name a new one,", "question", "NAME"),
                Cure("choose the columns that are questions", "label", "COL"),
            )
        if not is_lone or (self._is_given(one) and self._is_apart(one, stored[0])):
            return None
        self.report.assumed = {one.source: stored[0].name}
        if one.name:
            self._say(one, stored[0])
        return stored[0]

    def _is_apart(self, one: Answers, question: Question) -> bool:
        """Whether the file has the question's own column as well, or these are other labels."""
        columns = one.sheet.columns
        names = [question.name]
        names += [
            n for old in self.existing.readings for n in Options(**old["options"]).named("label")
        ]
        if any(columns.find("label", name) not in (None, *one.columns) for name in names):
            return True
        labels, rules = self.existing.questions[question], self.rules(one, question)
        if self.own.new_labels or self.own.mapping or len(labels) < 2:
            return False
        cells = parts_of(
            one.votes.raw.unique()[:1000].tolist(), labels, freely=question.has_several
        )
        given = {
            renamed(part, rules, one.layout_mapping) for parts in cells.values() for part in parts
        }
        return set(map(label_key, labels)).isdisjoint(map(label_key, given))

    def _say(self, one: Answers, question: Question) -> None:
        remark = f"The column {one.name!r} answers the dataset's question {question.name!r}."
        if remark not in self.report.remarks:
            self.report.remarks.append(remark)

    def _refuse_rivals(self, matched: dict[Answers, Question]) -> None:
        seen: dict[tuple[int, Question], Answers] = {}
        for one, question in matched.items():
            if (other := seen.setdefault((id(one.sheet), question), one)) is not one:
                raise RelookError(
                    f"{one.sheet.table.title} has both {listed(other.columns)} and "
                    f"{listed(one.columns)} for the question {question.name!r}.",
                    Cure("Choose one of them", "label", "COL"),
                )


def _is_from(source: str, one: Answers) -> bool:
    """Columns of votes or counts are the same ones again, even if some have come or gone."""
    if one.name:
        return key(source) == key(one.name)
    return not _keys(source.split(" + ")).isdisjoint(_keys(one.columns))


def _keys(names: Iterable[str]) -> set[str]:
    return {key(question_name(name)) for name in names}
