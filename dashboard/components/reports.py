"""An import's report."""

import pandas as pd
import streamlit as st

from relook.core.importing.report import Report
from relook.dashboard.components.text import plain


def show(report: Report, title: str = "") -> None:
    if title:
        st.info(f"**{title}.** {plain(report.headline)}")
    else:
        st.success(plain(report.headline))
    details(report)


def details(report: Report) -> None:
    st.text("\n".join(filter(None, [report.tally, *report.remarks])))
    if report.notes:
        rows = [(len(note.lines), note.reason, note.where) for note in report.notes]
        st.dataframe(pd.DataFrame(rows, columns=["Rows", "Outcome", "Where"]), hide_index=True)
