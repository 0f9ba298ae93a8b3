"""All the sheets of one import, joined."""

from dataclasses import dataclass

import pandas as pd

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
    votes: pd.DataFrame  # annotator, label, raw
    implications: pd.DataFrame  # text, target, author
    extra: pd.DataFrame  # the user's other columns

    @classmethod
    def of(cls, sheets: list[Sheet], options: Options, report: Report) -> JoinedSheets:
        return cls(
            sheets,
            report,
            pd.concat([sheet.posts().assign(file=number) for number, sheet in enumerate(sheets)]),
            pd.concat([read_votes(sheet, options) for sheet in sheets]),
            pd.concat([sheet.implications() for sheet in sheets]),
            pd.concat([sheet.metadata() for sheet in sheets]),
        )

    def note(self, rows: pd.Index, reason: str) -> None:
        for sheet in self.sheets if len(rows) else ():
            sheet.note(rows, reason)
