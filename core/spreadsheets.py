"""Keeping text as text in a file that a spreadsheet may open, and getting it back."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from relook.core.errors import RelookError

MOST_ROWS, MOST_CHARACTERS = 1_048_575, 32_767
WIDE = ("context", "implication", "implications", "request")
FORMULA = r"[=+\-@\t\r]"
NUMBER = r"[+-]?\d+(?:\.\d+)?"
# Without these characters a cell can call no function, program or other file.
MENTION = re.compile(r"@\w(?=\S*\s.*?[^\W\d_])[^(|\[\\]*", re.DOTALL)
# A file with one of these columns began as an export or a round, whatever was typed into it.
OWN_COLUMNS = {"original_label", "current_votes", "sent_by", "votes_wanted"}
SEVERAL = {"show_error": False, "input_message": "For several, type them with ; between them."}


def needs_guard(cells: pd.Series) -> pd.Series:
    """Text that could run as a formula, or that looks guarded and would lose its apostrophe."""
    risky = cells.str.match(f"'*{FORMULA}")
    if risky.any():
        risky[risky] = ~(cells[risky].str.fullmatch(NUMBER) | _is_mention(cells[risky]))
    return risky


def guard(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before the text that needs one."""
    return cells.mask(risky, "'" + cells) if (risky := needs_guard(cells)).any() else cells


def without_guard(cells: pd.Series) -> pd.Series:
    return cells.str.replace(f"^'('*{FORMULA})", r"\1", regex=True)


def unguard(cells: pd.DataFrame) -> pd.DataFrame:
    """Undo `guard`, except in a column whose apostrophes are the writer's own."""
    is_ours = not OWN_COLUMNS.isdisjoint(cells.columns)
    restored = cells.copy()
    for name, column in cells.items():
        if column.str.startswith("'").any() and (is_ours or _may_be_guarded(column)):
            restored[name] = without_guard(column)
    return restored


def _may_be_guarded(cells: pd.Series) -> bool:
    # A lone dash is what people type for no vote.
    bare = cells[cells.str.match(FORMULA) & (cells.str.strip() != "-")]
    # An export guards either all of its mentions or none.
    quoted = cells[cells.str.startswith("'@")].str[1:]
    mixed = _is_mention(bare).any() and _is_mention(quoted).any()
    return not (mixed or needs_guard(bare).any())


def _is_mention(cells: pd.Series) -> pd.Series:
    # By Python's own engine, since Arrow's takes only ASCII for letters.
    return pd.Series([bool(MENTION.fullmatch(c)) for c in cells.tolist()], cells.index, bool)


class DropDown(NamedTuple):
    choices: Sequence[str]
    takes_several: bool = False  # which have to be typed


def workbook(table: pd.DataFrame, lists: Mapping[str, DropDown] | None = None) -> bytes:
    """As XLSX, in which a text cell is never a formula. `lists` go by column."""
    import xlsxwriter

    texts = table.select_dtypes("str")
    if len(table) > MOST_ROWS or any(c.str.len().max() > MOST_CHARACTERS for _, c in texts.items()):
        raise RelookError(
            f"A sheet holds {MOST_ROWS:,} rows, and a cell {MOST_CHARACTERS:,} characters. "
            "Choose another format."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Posts")
        heading = book.add_format({"bold": True})
        words = book.add_format({"num_format": "@", "valign": "top", "text_wrap": True})
        sheet.freeze_panes(1, 0)
        for across, (name, column) in enumerate(table.items()):
            sheet.write_string(0, across, name, heading)
            width = 80 if name == "text" else 40 if name in WIDE else 16
            sheet.set_column(across, across, width, words if name in texts else None)
            write = sheet.write_string if name in texts else sheet.write_number
            for down, value in enumerate(column.to_numpy(object, na_value="").tolist(), 1):
                if value != "":
                    write(down, across, value)
        if lists:
            hidden, start = book.add_worksheet("Labels"), 0
            hidden.hide()
            for name, (choices, takes_several) in lists.items():
                for down, label in enumerate(choices, start):
                    hidden.write_string(down, 0, label)
                source, start = (
                    f"=Labels!$A${start + 1}:$A${start + len(choices)}",
                    start + len(choices),
                )
                rule = {"validate": "list", "source": source} | (SEVERAL if takes_several else {})
                across = table.columns.get_loc(name)
                sheet.data_validation(1, across, len(table), across, rule)
    return file.getvalue()
