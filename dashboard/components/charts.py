"""Plotly figures."""

import pandas as pd
import plotly.graph_objects as go

from relook.core.flags.queue import queue_named
from relook.dashboard.components.colours import GREY, PALETTE


def reliability(bins: pd.DataFrame) -> go.Figure:
    """Foretold against observed, with larger dots for more posts."""
    faint = {"color": GREY, "dash": "dot", "width": 1}
    lines = [go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=faint, showlegend=False)]
    for (queue, own), colour in zip(bins.groupby("queue", sort=False), PALETTE, strict=False):
        lines.append(
            go.Scatter(
                x=own.predicted,
                y=own.observed,
                name=queue_named(queue).title,
                mode="markers",
                marker={"color": colour, "size": 5 + 14 * (own.posts / own.posts.max()) ** 0.5},
                customdata=own.posts,
                hovertemplate="%{y:.0%} of %{customdata:,.0f} posts<extra></extra>",
                showlegend=True,
            )
        )
    axis = {"range": [0, 1.02], "tickformat": ".0%"}
    layout = {"xaxis": axis | {"title": "Foretold"}, "yaxis": axis | {"title": "Observed"}}
    frame = {"margin": dict.fromkeys("lrtb", 0), "legend": {"x": 0.02, "y": 1}, "height": 280}
    return go.Figure(lines, layout | frame)
