"""Keeping text as text in a file that a spreadsheet may open, and getting it back."""

import pandas as pd

FORMULA = r"[=+\-@\t\r]"
NUMBER = r"[+-]?\d+(?:\.\d+)?"


def guard(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before text that would run as a formula."""
    # Text that already looks guarded gets one too, so that `unguard` restores it exactly.
    risky = cells.str.match(f"'*{FORMULA}") & ~cells.str.fullmatch(NUMBER)
    return cells.mask(risky, "'" + cells)


def unguard(cells: pd.DataFrame) -> pd.DataFrame:
    """Undo `guard`, unless a bare formula shows that the apostrophes are the writer's own."""
    columns = [column for _, column in cells.items()]
    if not any(column.str.startswith("'").any() for column in columns) or any(
        (column.str.match(FORMULA) & ~column.str.fullmatch(NUMBER)).any() for column in columns
    ):
        return cells
    return cells.apply(lambda column: column.str.replace(f"^'('*{FORMULA})", r"\1", regex=True))
