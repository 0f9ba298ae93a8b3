"""All the sheets of one import, joined."""

from dataclasses import dataclass

import pandas as pd

from relook.core.dataset.corpus import Existing
from relook.core.dataset.questions import Question
from relook.core.importing.answers import Answers, read_answers
from relook.core.importing.follow_ups import Skips
from relook.core.importing.matching import Matcher
from relook.core.importing.options import Options
from relook.core.importing.report import Report
from relook.core.importing.sheet import Sheet
from relook.core.importing.votes import read_votes


@dataclass
class JoinedSheets:
    """`rows` has one entry for each row of each sheet. The other frames share its index."""

    sheets: list[Sheet]
    report: Report
    rows: pd.DataFrame  # id, text, context, split, is_part, file; later key
    answers: list[Answers]
    questions: list[Question]
    votes: pd.DataFrame  # question (its name), annotator, label, raw, source (its columns)
    skips: Skips
    implications: pd.DataFrame  # text, target, author
    extra: pd.DataFrame  # the user's other columns

    @classmethod
    def of(
        cls,
        sheets: list[Sheet],
        options: Options,
        report: Report,
        existing: Existing | None = None,
        own: Options | None = None,
    ) -> JoinedSheets:
        """`existing` gives the stored questions. `own` is `options` without what is remembered."""
        rows = pd.concat([sheet.posts().assign(file=n) for n, sheet in enumerate(sheets)])
        answers = [one for sheet in sheets for one in read_answers(sheet)]
        matcher = Matcher(options, own or options, existing or Existing(), report)
        return cls(
            sheets,
            report,
            rows,
            answers,
            *read_votes(answers, matcher, rows.id.mask(rows.id == "", rows.text)),
            pd.concat([sheet.implications() for sheet in sheets]),
            pd.concat([sheet.metadata() for sheet in sheets]),
        )

    def note(self, rows: pd.Index, reason: str) -> None:
        for sheet in self.sheets if len(rows) else ():
            sheet.note(rows, reason)
