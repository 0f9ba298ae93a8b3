"""Each annotator's guessing against their strictness."""

import pandas as pd
import plotly.graph_objects as go

from relook.dashboard.components.colours import PALETTE
from relook.dashboard.components.slice_charts import MARGIN, short
from relook.dashboard.components.text import in_chart

FEW = 12  # people, up to which all are named and drawn in full
KINDS = {
    False: {"name": "Others", "colour": "#3d8fd1", "symbol": "circle"},
    True: {"name": "Careless", "colour": PALETTE[5], "symbol": "diamond"},
}
FAINT = "rgba(140, 140, 140, {})"


def figure(people: pd.DataFrame, across: str, shape: str, chosen: str | None) -> go.Figure:
    """`shape` formats strictness. In a crowd, the careless and the `chosen` one stand out."""
    people = people.assign(front=(people.careless == 1) | (people.annotator == chosen))
    people["front"] |= len(people) <= FEW
    groups = people.groupby(["front", "careless"])
    traces = [_dots(own, shape) for _, own in groups]
    top = min(1.0, max(0.5, people.guessing_high.max()))
    reach = max(people.strictness_high.max(), -people.strictness_low.min()) * 1.08
    x = {"title": short(across, 70), "tickformat": shape, "range": [-reach, reach]}
    y = {"title": "Guessing", "tickformat": ".0%", "range": [-0.04 * top, 1.04 * top]}
    layout = {
        "xaxis": x | {"zeroline": True, "zerolinecolor": FAINT.format(0.6)},
        "yaxis": y | {"zeroline": False},
        "annotations": _names(people[people.front], chosen, reach, top),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "showlegend": bool(people.careless.any()),
    }
    return go.Figure(traces, layout | {"margin": MARGIN, "height": 330, "hovermode": "closest"})


def _dots(people: pd.DataFrame, shape: str) -> go.Scatter:
    in_front, is_careless = bool(people.front.iloc[0]), bool(people.careless.iloc[0])
    kind = KINDS[is_careless]
    bar = {"color": kind["colour"] if in_front else FAINT.format(0.16), "thickness": 1, "width": 0}

    def interval(name: str) -> dict[str, object]:
        middle, low, high = (people[name + end] for end in ("", "_low", "_high"))
        return bar | {"array": high - middle, "arrayminus": middle - low}

    ends = ["guessing_low", "guessing_high", "strictness_low", "strictness_high", "shared"]
    return go.Scatter(
        x=people.strictness,
        y=people.guessing,
        error_x=interval("strictness"),
        error_y=interval("guessing"),
        mode="markers",
        name=kind["name"],
        showlegend=is_careless,
        marker={"color": kind["colour"], "symbol": kind["symbol"], "size": 10 if in_front else 6},
        text=[
            f"<b>{in_chart(one.annotator)}</b>: {in_chart(one.pattern)}"
            for one in people.itertuples()
        ],
        customdata=people[ends],
        hovertemplate="%{text}<br>Guessing %{y:.0%} (%{customdata[0]:.0%} to %{customdata[1]:.0%})"
        f"<br>Strictness %{{x:{shape}}} (%{{customdata[2]:{shape}}} to %{{customdata[3]:{shape}}})"
        "<br>%{customdata[4]:,} shared votes<extra></extra>",
    )


def _names(people: pd.DataFrame, chosen: str | None, reach: float, top: float) -> list[dict]:
    """Each at the lowest free place above its dot."""
    people = people.assign(first=people.annotator == chosen)
    people = people.sort_values(["first", "guessing"], ascending=False).head(FEW)
    taken: list[tuple[float, float, int]] = []
    names = []
    for one in people.itertuples():
        text = short(one.annotator, 14)
        # In pixels, for a chart in the narrowest window.
        x, y, width = 400 * one.strictness / reach, 250 * one.guessing / top, 7 * len(text) + 8
        rise = next(
            rise
            for rise in range(12, 32 * FEW + 13, 16)
            if all(x > a + w or a > x + width or abs(y + rise - b) >= 15 for a, b, w in taken)
        )
        taken.append((x, y + rise, width))
        place = {"x": one.strictness, "y": one.guessing, "ax": 7, "ay": -rise, "xanchor": "left"}
        names.append(place | {"text": text, "arrowcolor": FAINT.format(0.5), "arrowwidth": 1})
    return names
