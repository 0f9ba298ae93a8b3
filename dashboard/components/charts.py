"""Plotly figures."""

import textwrap
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from relook.core.standing import TIE, UNLABELLED
from relook.dashboard.components.colours import GREY, PALETTE, label_colour
from relook.dashboard.components.queues import TITLES
from relook.dashboard.components.text import in_chart

COLOURINGS = {
    "Cluster": "cluster",
    "Label": "shown_label",
    "Error score": "error_score",
    "Disagreement score": "disagreement_score",
}
HOVER_UP_TO = 20_000  # posts; hover text makes the figure several times larger
CONFIG = {"displaylogo": False, "scrollZoom": True, "modeBarButtonsToRemove": ["toImage"]}


def cluster_map(posts: pd.DataFrame, colouring: str, labels: list[str], drag: str) -> go.Figure:
    """Each point's customdata is its post_id. The anchors are the last trace."""
    column, hover = COLOURINGS[colouring], len(posts) <= HOVER_UP_TO
    dot = {"size": 7 if len(posts) < 2000 else 5 if hover else 3, "opacity": 0.75}
    if colouring == "Label":
        traces = [
            _points(
                group, hover, dot | {"color": label_colour(label, labels)}, name=in_chart(label)
            )
            for label, group in posts.groupby(column)
        ]
    elif colouring == "Cluster":
        shade = {"color": (posts.cluster % len(PALETTE)).to_numpy("int8"), "colorscale": PALETTE}
        span = {"cmin": 0, "cmax": len(PALETTE) - 1}
        traces = [_points(posts, hover, dot | shade | span, showlegend=False)]
    else:
        # The worst are drawn last, on top.
        ordered = posts.sort_values(column, na_position="first")
        shade = {
            "color": ordered[column].fillna(0).to_numpy("float32"),
            "colorscale": ["#b4c6d8", "#E69F00", "#B2182B"],
            "cmin": 0,
            "colorbar": {"thickness": 10, "tickformat": ".0%"},
        }
        traces = [_points(ordered, hover, dot | shade, showlegend=False)]

    anchors = posts[posts.is_anchor == 1]
    diamond = {
        "symbol": "diamond",
        "size": 12,
        "color": "white",
        "line": {"width": 2, "color": "#222"},
    }
    traces.append(_points(anchors, True, diamond, name="Anchor", showlegend=True))
    hidden = {"visible": False}
    layout = {"xaxis": hidden, "yaxis": hidden, "margin": dict.fromkeys("lrtb", 0), "height": 560}
    legend = {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"}
    return go.Figure(
        traces, layout | {"legend": legend, "dragmode": drag, "hoverlabel_align": "left"}
    )


def label_bars(summary: dict[str, Any]) -> go.Figure:
    labels = list(summary["labels"])
    others = {TIE: summary["tied"], UNLABELLED: summary["unlabelled"]}
    counts = summary["labels"] | {name: count for name, count in others.items() if count}
    bars = go.Bar(
        x=list(counts.values()),
        y=[in_chart(name) for name in counts],
        orientation="h",
        marker_color=[label_colour(name, labels) for name in counts],
        texttemplate="%{x:,}",
        hoverinfo="skip",
    )
    layout = {
        "xaxis": {"visible": False},
        "yaxis": {"type": "category", "autorange": "reversed"},
        "margin": dict.fromkeys("lrtb", 0),
        "height": 20 + 28 * len(counts),
    }
    return go.Figure(bars, layout)


def _points(
    posts: pd.DataFrame, hover: bool, marker: dict[str, Any], **options: Any
) -> go.Scattergl:
    return go.Scattergl(
        x=posts.x.to_numpy("float32"),
        y=posts.y.to_numpy("float32"),
        customdata=posts.index.tolist(),
        hovertext=list(map(_hover, posts.text, posts.shown_label, posts.cluster))
        if hover
        else None,
        hoverinfo="text" if hover else "none",
        mode="markers",
        marker=marker,
        unselected={"marker": {"opacity": 0.45}},
        **options,
    )


def _hover(text: str, label: str, cluster: int) -> str:
    lines = textwrap.wrap(text[:200], 55, max_lines=3, placeholder="…")
    return "<br>".join([f"<b>{in_chart(label)}</b> · cluster {cluster}", *map(in_chart, lines)])


def reliability(bins: pd.DataFrame) -> go.Figure:
    """Foretold against observed, with larger dots for more posts."""
    faint = {"color": GREY, "dash": "dot", "width": 1}
    lines = [go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line=faint, showlegend=False)]
    for (queue, own), colour in zip(bins.groupby("queue", sort=False), PALETTE, strict=False):
        lines.append(
            go.Scatter(
                x=own.predicted,
                y=own.observed,
                name=TITLES[queue],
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
