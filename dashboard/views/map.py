"""The cluster map, beside whatever is found or chosen on it."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from relook.core.browsing import posts as browsing
from relook.core.browsing.plane import Region
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.queues import current_run
from relook.dashboard import address, session
from relook.dashboard.components import (
    cards,
    choices,
    cluster,
    filters,
    jobs,
    map_colours,
    map_panel,
    scripts,
)
from relook.dashboard.components.map_colours import Shading
from relook.dashboard.components.map_figure import CONFIG, DRAWN, HEIGHT, Scene, figure
from relook.dashboard.components.map_panel import Choice
from relook.jobs import wording

TOOLS = {"Lasso": "lasso", "Pan": "pan"}
SCORES = {
    "Wrong-label score": "error_score",
    "Disagreement score": "disagreement_score",
    "Model's confidence": "confidence",
}
NO_SPACE = "This dataset has no map named “{}” any more. Choose another."
OWN = "Your column: "


def show() -> None:
    dataset = address.dataset()
    maps = {wording.space(run): run for run in browsing.maps(dataset)}
    if not (maps and session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "The map")
    _fetch_plotly()
    current, run = session.current_labels(dataset), current_run(dataset)
    titles = cluster.titles(dataset, run)
    colourings = [
        "Cluster",
        "Label",
        "Prediction",
        *SCORES,
        *(OWN + c for c in current.index("metadata")),
    ]
    shown: dict[str, Any] = {}

    def controls() -> None:
        look: dict[str, Any] = {"label_visibility": "collapsed", "width": 180}
        titled = {name: f"Colour: {name}" for name in colourings}
        shown["colour"] = choices.one_of("Colour by", "colour", titled, **look)
        shown["space"] = choices.one_of("Space", "space", list(maps), gone=NO_SPACE, **look)
        shown["tool"] = choices.tabs("Drag to", "drag", list(TOOLS))

    wanted = filters.ask(current, run, controls)
    colouring, map_run, tool = shown["colour"], maps[shown["space"]], shown["tool"]
    choice = st.session_state.setdefault(f"choice-{map_run.id}-{dataset.question.key}", Choice())
    choice.follow(wanted, run)
    scripts.mount(
        "map_gestures",
        "gestures",
        on_gesture_change=lambda: choice.take(st.session_state.gestures.gesture, run),
    )
    everything = browsing.scored(current, run, map_run)
    passing = wanted.apply(current, run, everything)
    left, right = st.columns([5, 3])
    with right.container(key="panel", gap="xsmall"):
        opened = map_panel.show(current, run, passing, choice, bool(wanted))

    state = (
        dataset.view,
        current.revision,
        run.id,
        map_run.id,
        colouring,
        repr(wanted),
        opened,
        choice.zoom,
        titles,
    )
    lit = passing[passing.cluster == opened] if opened else passing if wanted else None
    drawing, legend = _drawing(
        current, everything, lit, colouring, choice.zoom, titles, state, session.preferences()
    )
    with left:
        layout = drawing["layout"] | {"dragmode": TOOLS[tool]}
        frame = st.container(key="map", height=HEIGHT, border=False)  # which style.css stretches
        frame.plotly_chart(
            drawing | {"layout": layout}, height="stretch", config=CONFIG, key="map-chart"
        )
        kind = " blurred" * colouring.startswith(OWN)
        st.html(f'<div class="legend{kind}" tabindex="-1">{legend}</div>')
    filters.prepare_search(current)


def _fetch_plotly() -> None:
    """A hidden chart, so that the browser loads the library while the server reads the posts."""
    st.container(key="unseen").plotly_chart({"data": [{"type": "scatter"}]}, key="first-chart")


# Streamlit keys this on the arguments that have no underscore.
@st.cache_resource(max_entries=8, show_spinner=False)
def _drawing(
    _current: CurrentLabels,
    _posts: pd.DataFrame,
    _lit: pd.DataFrame | None,
    colouring: str,
    zoom: Region | None,
    titles: dict[int, str],
    *state: object,
) -> tuple[dict[str, Any], str]:
    shading = _shading(_current, _posts, colouring)
    spots = _posts[["x", "y", "cluster", "distance"]].assign(shade=shading.shades)
    region = zoom or Region.around(spots.x.to_numpy(), spots.y.to_numpy(), 0.03)
    within = region.holds(spots)
    lit = None if _lit is None else spots.loc[_lit.index[region.holds(_lit)]]
    spots = spots if within.all() else spots.iloc[np.flatnonzero(within)]
    keys = [
        f'<span style="color:{colour}">●</span> {cards.facts(words)}'
        for words, colour in shading.legend.items()
    ]
    if (count := len(spots if lit is None else lit)) > DRAWN:
        keys.append(f"{DRAWN:,} of {count:,} posts are dots; the shading is all of them.")
    return figure(Scene(_current.dataset, spots, lit, region, shading, titles)), " &ensp;".join(
        keys
    )


def _shading(current: CurrentLabels, posts: pd.DataFrame, colouring: str) -> Shading:
    if colouring == "Cluster":
        return map_colours.by_cluster(posts.cluster)
    if colouring in SCORES:
        return map_colours.by_number(posts[SCORES[colouring]])
    if colouring.startswith(OWN):
        column = current.index("metadata")[colouring.removeprefix(OWN)]
        return map_colours.by_column(column.reindex(posts.index))
    return map_colours.by_label(
        posts.shown_label if colouring == "Label" else posts.predicted, current.labels
    )
