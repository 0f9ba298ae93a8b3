"""Plotly figures of an experiment's tables."""

import textwrap
from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from relook.dashboard.components.colours import PALETTE
from relook.dashboard.components.text import in_chart

LAYOUT = {"margin": {"l": 0, "r": 10, "t": 10, "b": 0}, "legend": {"orientation": "h", "y": -0.2}}


def intervals(scores: pd.DataFrame, names: list[str]) -> go.Figure:
    """A dot with its interval for each row, under these names."""
    dots = go.Scatter(
        x=scores.macro_f1,
        y=[_wrapped(name, 60) for name in names],
        error_x=_errors(scores),
        mode="markers",
        marker={"size": 10, "color": PALETTE[0]},
        hovertemplate="%{x:.3f}<extra></extra>",
    )
    axes = {
        "xaxis_title": "Macro-F1 on test",
        "yaxis": {"type": "category", "autorange": "reversed"},
    }
    return go.Figure(dots, LAYOUT | axes | {"height": 80 + 32 * len(scores)})


def against(scores: pd.DataFrame, setting: str, title: str) -> go.Figure:
    """A line for each `line` of the scores."""
    numeric = pd.api.types.is_numeric_dtype(scores[setting])
    lines = [
        go.Scatter(
            x=line[setting] if numeric else [_wrapped(value, 30) for value in line[setting]],
            y=line.macro_f1,
            error_y=_errors(line),
            name=in_chart(name),
            mode="lines+markers" if numeric else "markers",
            marker={"size": 9, "color": colour},
            showlegend=True,
        )
        for (name, line), colour in zip(scores.sort_values(setting).groupby("line"), cycle(PALETTE))
    ]
    kind = "log" if setting == "learning_rate" else "linear" if numeric else "category"
    ticks = {"tickvals": scores[setting].unique(), "exponentformat": "e"} if numeric else {}
    axes = {"xaxis": {"title": title, "type": kind} | ticks, "yaxis_title": "Macro-F1 on test"}
    return go.Figure(lines, LAYOUT | axes | {"scattermode": "overlay" if numeric else "group"})


def curves(losses: pd.DataFrame, column: str, title: str) -> go.Figure:
    """A line for each run and split, coloured by configuration. Dev is dotted."""
    colours = dict(zip(losses.configuration.unique(), cycle(PALETTE)))
    lines, named = [], set()
    for (run, name, split), line in losses.dropna(subset=column).groupby(
        ["run", "configuration", "split"]
    ):
        style = {"color": colours[name], "dash": "dot" if split == "dev" else "solid", "width": 1.5}
        lines.append(
            go.Scatter(
                x=line.epoch,
                y=line[column],
                name=in_chart(name),
                legendgroup=name,
                showlegend=name not in named,
                mode="lines+markers" if split == "dev" or len(line) < 3 else "lines",
                line=style,
                hovertemplate=f"run {run}, {split}: %{{y:.3f}}<extra></extra>",
            )
        )
        named.add(name)
    return go.Figure(lines, LAYOUT | {"xaxis_title": "Epoch", "yaxis_title": title, "height": 420})


def grid(table: pd.DataFrame, rows: str, columns: str, number: str) -> go.Figure:
    """A table of numbers as shaded cells."""
    cells = go.Heatmap(
        z=table.to_numpy(),
        x=[_wrapped(name, 20) for name in table.columns],
        y=[_wrapped(name, 50) for name in table.index],
        texttemplate=f"%{{z:{number}}}",
        colorscale=["#eef4f9", PALETTE[0]],
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    axes = {
        "xaxis": {"title": columns, "type": "category", "side": "top", "showgrid": False},
        "yaxis": {"title": rows, "type": "category", "autorange": "reversed", "showgrid": False},
    }
    return go.Figure(cells, LAYOUT | axes | {"height": 110 + 48 * len(table)})


def _errors(scores: pd.DataFrame) -> dict[str, Any]:
    above, below = scores.high - scores.macro_f1, scores.macro_f1 - scores.low
    return {"array": above, "arrayminus": below, "thickness": 1.2, "width": 3}


def _wrapped(text: str, width: int) -> str:
    return "<br>".join(map(in_chart, textwrap.wrap(text, width)))
