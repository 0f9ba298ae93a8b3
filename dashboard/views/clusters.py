"""The clusters as a list, most contested first, beside the one that is open."""

import pandas as pd
import streamlit as st

from relook.core.browsing.posts import scored
from relook.core.dataset.snapshot import TIE
from relook.core.review.evidence import Row
from relook.dashboard import address, session
from relook.dashboard.components import bulk, cards, cluster, jobs, table
from relook.dashboard.components.table import Column

OPEN = "open"  # in the address
BY_NAME = ("title", "label")


def show() -> None:
    dataset = address.dataset()
    current, run = session.current_labels(dataset), session.scoring_run(dataset)
    if not run:
        return jobs.wait_for(dataset, "The list of clusters")
    columns = _columns(current.labels)
    order = table.order("cluster-order", columns, "contested")
    clusters = session.measured_clusters(current, run)
    # Clusters of ties are wholly contested by definition, which says nothing.
    last = (clusters.label == TIE) & (order == "contested")
    clusters = clusters.assign(title=cluster.titles(dataset, run), last=last)
    clusters = clusters.sort_values(["last", order], ascending=[True, order in BY_NAME])
    if not address.get(OPEN):
        address.put(OPEN, str(clusters.index[0]))

    left, right = st.columns([6, 5], gap="medium")
    with left:
        st.markdown(
            "Where a cluster is **contested**, the guideline may be unclear. Click one to read it."
        )
        rows = {row.Index: row for row in clusters.itertuples()}
        table.show("cluster-order", columns, rows, order, opening=OPEN)
        bulk.undo_button(dataset)
    with right.container(gap="xsmall", key="panel"):
        if number := cluster.opened(OPEN, current, run):
            cluster.show(current, run, scored(current, run), number, OPEN)


def _columns(labels: list[str]) -> list[Column]:
    def contested(row: Row) -> str:
        bar = f'<progress value="{row.contested:.2f}"></progress> ' * pd.notna(row.contested)
        return bar + cards.share(row.contested)

    return [
        Column(
            "Cluster", lambda row: f"<button>{cards.facts(row.title)}</button>", "", "title", "wide"
        ),
        Column("Label", lambda row: cards.chip(row.label, labels), "", "label"),
        Column("Posts", lambda row: f"{row.size:,}", "", "size", "number"),
        Column("Contested", contested, cluster.CONTESTED_HELP, "contested", "number"),
        Column(
            "Flagged",
            lambda row: cards.share(row.flag_rate),
            cluster.FLAGGED_HELP,
            "flag_rate",
            "number",
        ),
    ]
