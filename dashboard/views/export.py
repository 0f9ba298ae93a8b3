"""Downloads of the relabel queue and the corrected dataset."""

import re
from functools import partial

import streamlit as st

from relook.core import exporting
from relook.core.choices import Export, Format
from relook.core.errors import counted
from relook.core.store import datasets
from relook.dashboard import session

SECTIONS = {
    Export.RELABEL: (
        "Relabel queue",
        "The posts that reviewers sent back. Add `annotator` and `label` columns to the file, and "
        "import it into this dataset to add the new votes.",
    ),
    Export.DATASET: (
        "Corrected dataset",
        "Every post with its current label, its votes, its implications and your own columns.",
    ),
    Export.VOTES: (
        "All votes",
        "A row for each vote and each implication, in a form that imports again.",
    ),
}
PREVIEW_ROWS = 50


def show() -> None:
    dataset = session.dataset()
    standing = datasets.load(dataset)
    st.header("Export", anchor=False)
    if decided := session.summary(dataset)["decided"]:
        st.write("So far: " + ", ".join(f"{n:,} {status}" for status, n in decided.items()) + ".")
    for what, (title, explanation) in SECTIONS.items():
        table = exporting.EXPORTS[what](standing)
        st.subheader(f"{title}: {counted(table.id.nunique(), 'post')}", anchor=False)
        if table.empty:
            st.caption("Choose *Send for relabelling* on the Review page to add posts here.")
            continue
        st.caption(explanation)
        with st.container(horizontal=True):
            for format in Format:
                st.download_button(
                    format.upper(),
                    partial(exporting.as_file, table, format),
                    re.sub(r"[^\w.-]+", "_", f"{dataset.name}-{what}.{format}"),
                    key=f"{what}-{format}",
                    icon=":material/download:",
                    on_click="ignore",
                )
        st.dataframe(
            table.head(PREVIEW_ROWS), hide_index=True, height=min(180, 38 + 35 * len(table))
        )
