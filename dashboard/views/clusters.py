"""The clusters as a list, most contested first, beside the one that is open."""

from typing import Any

import streamlit as st

from relook.core.browsing.posts import scored
from relook.core.dataset.snapshot import TIE
from relook.dashboard import session
from relook.dashboard.components import bulk, cluster, jobs


def show() -> None:
    dataset = session.dataset()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    if not run:
        return jobs.wait_for(dataset, "The list of clusters")
    table = session.measured_clusters(current, run)
    # Clusters of ties are wholly contested by definition, which says nothing.
    table = table.assign(title=cluster.titles(dataset, run), ties=table.label == TIE)
    table = table.sort_values(["ties", "contested"], ascending=[True, False])

    def choose() -> None:
        for row, _ in st.session_state[f"clusters-{run.id}"].selection.cells:
            cluster.open_cluster(run, table.index[row])

    left, right = st.columns([6, 5], gap="medium")
    left.markdown(
        "**Most contested first:** there the guideline may be unclear. Click one to read it."
    )
    config = st.column_config
    columns: dict[str, Any] = {
        "title": config.TextColumn("Cluster", width=170),
        "label": "Label",
        "size": config.NumberColumn("Posts", format="localized"),
        "contested": config.ProgressColumn(
            "Contested", help=cluster.CONTESTED_HELP, format="%.0f%%", max_value=100, width=130
        ),
        "flag_rate": config.NumberColumn("Flagged", help=cluster.FLAGGED_HELP, format="%.0f%%"),
    }
    left.dataframe(
        table.assign(**100 * table[["contested", "flag_rate"]])[list(columns)],
        height=600 if len(table) > 16 else "content",
        hide_index=True,
        column_config=columns,
        placeholder="",
        on_select=choose,
        selection_mode="single-cell",
        key=f"clusters-{run.id}",
    )
    with left:
        bulk.undo_button(dataset)
    with right.container(gap="xsmall"):
        cluster.show(current, run, scored(current, run), cluster.opened(run) or table.index[0], 450)
