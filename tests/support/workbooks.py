"""Workbooks, by openpyxl."""

import io

import pandas as pd


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return content.getvalue()
