"""An import's report, with every row that it has something to say about."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from relook.core.importing.opening import Opened
from relook.core.importing.report import Note, Report
from relook.dashboard.components import masking
from relook.dashboard.components.cards import masked_html
from relook.dashboard.components.text import plain


def show(report: Report, title: str = "", opened: Sequence[Opened] = ()) -> None:
    if title:
        st.info(f"**{title}.** {plain(report.headline)}")
    else:
        st.success(plain(report.headline))
    details(report, "import", opened)


def details(report: Report, key: str, opened: Sequence[Opened] = ()) -> None:
    """While the files are `opened` a note shows its rows' cells, and later their numbers."""
    st.text(masking.masked(report.tallies("“{}”")))
    if report.remarks:  # which can quote a post, as a sample of the file's encoding
        st.html(masked_html("\n".join(report.remarks), "remarks"))
    for number, note in enumerate(report.notes):
        own = f"note-{key}-{number}"
        if (rows := st.expander(plain(str(note)), key=f"open-{own}", on_change="rerun")).open:
            with rows:
                masking.table(_rows(note, opened), own)


def _rows(note: Note, opened: Sequence[Opened]) -> pd.DataFrame:
    tables = [one.table.cells for one in opened if one.table.title == note.file]
    cells = tables[0] if tables else pd.DataFrame()
    rows = pd.DataFrame(index=pd.Index(note.lines)).join(cells)
    return rows.rename_axis(f"{note.unit.title()} in the file").reset_index()
