"""Keeping text as text in a file that a spreadsheet may open, and getting it back."""

import io
from collections.abc import Sequence

import pandas as pd

from relook.core.errors import RelookError

MOST_ROWS, MOST_CHARACTERS = 1_048_575, 32_767
WIDE = ("context", "implication", "implications", "request")
FORMULA = r"[=+\-@\t\r]"
NUMBER = r"[+-]?\d+(?:\.\d+)?"


def guard(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before text that would run as a formula."""
    # Text that already looks guarded gets one too, so that `unguard` restores it exactly.
    if not (risky := cells.str.match(f"'*{FORMULA}")).any():
        return cells
    return cells.mask(risky & ~cells.str.fullmatch(NUMBER), "'" + cells)


def unguard(cells: pd.DataFrame) -> pd.DataFrame:
    """Undo `guard`, unless a bare formula shows that the apostrophes are the writer's own."""
    columns = [column for _, column in cells.items()]
    if not any(column.str.startswith("'").any() for column in columns) or any(
        (column.str.match(FORMULA) & ~column.str.fullmatch(NUMBER)).any() for column in columns
    ):
        return cells
    return cells.apply(lambda column: column.str.replace(f"^'('*{FORMULA})", r"\1", regex=True))


def workbook(table: pd.DataFrame, labels: Sequence[str] = ()) -> bytes:
    """As XLSX, in which a text cell is never a formula. `labels` give a drop-down to `label`."""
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
        if labels:
            choices, across = book.add_worksheet("Labels"), table.columns.get_loc("label")
            for down, label in enumerate(labels):
                choices.write_string(down, 0, label)
            choices.hide()
            rule = {"validate": "list", "source": f"=Labels!$A$1:$A${len(labels)}"}
            sheet.data_validation(1, across, len(table), across, rule)
    return file.getvalue()
