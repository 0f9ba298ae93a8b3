"""Plotly figures of slices."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from relook.dashboard.components.colours import GREY
from relook.dashboard.components.masking import masked
from relook.dashboard.components.text import in_chart

LONGEST_NAME = 26
MARGIN = {"l": 0, "r": 10, "t": 10, "b": 0}


def show(figure: go.Figure) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]]}
    st.plotly_chart(figure, width=figure.layout.width or "stretch", config=config)


def intervals(
    rows: pd.DataFrame, value: str, names: Sequence[str], title: str, usual: float, colour: Any
) -> go.Figure:
    """A dot with its interval for each row, and a line at what is `usual`."""
    places, middle = list(range(len(rows))), rows[value]
    reach = {"array": rows.high - middle, "arrayminus": middle - rows.low}
    dots = go.Scatter(
        x=middle,
        y=places,
        error_x=reach | {"thickness": 1.5, "width": 0, "color": GREY},
        mode="markers",
        marker={"size": 11, "color": colour},
        cliponaxis=False,
        customdata=rows[["low", "high"]],
        hovertemplate="%{x:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})<extra></extra>",
    )
    across = {"title": short(title, 60), "tickformat": ".1~%", "side": "top", "showgrid": True}
    down = _named(names) | {"range": [len(rows) - 0.5, -0.5], "zeroline": False}
    layout = {"xaxis": across | {"rangemode": "tozero", "fixedrange": True}, "yaxis": down}
    height = 70 + min(44 * len(rows), 470)
    figure = go.Figure(dots, layout | {"margin": MARGIN, "height": height})
    if pd.notna(usual):
        figure.add_vline(usual, line={"color": GREY, "dash": "dot", "width": 1.5}, opacity=1)
    return figure


def confusion(table: pd.DataFrame) -> go.Figure:
    rows, columns = table.label.unique(), table.other_label.unique()
    cells = table[["rate", "low", "high", "posts", "overall"]].to_numpy(float)
    cells = cells.reshape(len(rows), len(columns), -1)
    grid = go.Heatmap(
        z=cells[..., 0],
        customdata=cells[..., 1:],
        texttemplate="%{z:.0%}" if len(columns) <= 15 else "",
        hovertemplate="%{z:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%}) on "
        "%{customdata[2]:,} posts<br>%{customdata[3]:.1%} by chance<extra></extra>",
        colorscale=["#eef4f9", "#3d9bd6"],
        textfont={"color": "#111111", "size": 14},
        zmin=0,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    across = _named(columns) | plain | {"title": "Another annotator chose", "side": "top"}
    down = _named(rows) | plain | {"title": "One chose", "autorange": "reversed"}
    size = {"height": min(140 + 90 * len(rows), 560), "width": min(260 + 150 * len(columns), 1000)}
    return go.Figure(grid, {"xaxis": across, "yaxis": down, "margin": MARGIN} | size)


def _named(names: Sequence[str]) -> dict[str, Any]:
    """An axis of places, since masked or shortened names may be equal."""
    titles = [short(name, LONGEST_NAME) for name in names]
    return {"tickvals": list(range(len(titles))), "ticktext": titles, "fixedrange": True}


def short(text: str, most: int) -> str:
    whole = masked(text)  # first, as a word that is cut would escape its mask
    return in_chart(whole if len(whole) <= most else whole[: most - 1] + "…")
