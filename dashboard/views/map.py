"""The map, beside whatever is found or chosen on it."""

import hashlib
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from relook.core.browsing import posts as browsing
from relook.core.browsing import regions
from relook.core.browsing.plane import Region
from relook.core.browsing.regions import Regions
from relook.core.errors import counted
from relook.core.review.current_labels import CurrentLabels
from relook.core.review.queues import current_run
from relook.dashboard import address, session
from relook.dashboard.components import (
    cards,
    choices,
    filters,
    jobs,
    map_colours,
    map_marks,
    map_panel,
    map_scene,
    scripts,
)
from relook.dashboard.components.map_colours import OWN
from relook.dashboard.components.map_panel import Choice
from relook.dashboard.components.map_scene import DRAWN, Scene
from relook.jobs import wording

TOOLS = {"Lasso": "lasso", "Pan": "pan"}
NO_SPACE = "This dataset has no map named “{}” any more. Choose another."
LEAST_ROOM = 0.3  # around a lone post, in UMAP's units
ROOM_TO_PAN = 0.25  # of the view, on each side


def show() -> None:
    dataset = address.dataset()
    maps = {wording.space(run): run for run in browsing.maps(dataset)}
    if not (maps and session.scoring_run(dataset)):
        return jobs.wait_for(dataset, "The map")
    current, run = session.current_labels(dataset), current_run(dataset)
    shown: dict[str, Any] = {}

    def controls() -> None:
        look: dict[str, Any] = {"label_visibility": "collapsed", "width": 180}
        titled = {name: f"Colour: {name}" for name in map_colours.colourings(current)}
        shown["colour"] = choices.one_of("Colour by", "colour", titled, **look)
        shown["space"] = choices.one_of("Space", "space", list(maps), gone=NO_SPACE, **look)
        shown["tool"] = choices.tabs("Drag to", "drag", list(TOOLS))

    wanted = filters.ask(current, run, controls)
    colouring, map_run = shown["colour"], maps[shown["space"]]
    choice = st.session_state.setdefault(f"choice-{dataset.token}-{map_run.id}", Choice())
    choice.follow(wanted)
    everything = browsing.scored(current, run, map_run)
    passing = wanted.apply(current, run, everything)
    left, right = st.columns([7, 3.2], gap="small")
    with (panel := right.container(key="panel", gap="xsmall")):
        cluster, topic = map_panel.groups(current, run)
    lit = passing if wanted else None
    if cluster or topic:
        lit = passing[passing.cluster == cluster] if cluster else passing[passing.topic == topic]

    ground, image = session.cached(
        partial(_ground, everything), "ground", dataset.token, run.id, map_run.id
    )
    # Where every post is a dot, a zoom brings in no more.
    view = choice.view if len(everything) > map_scene.FAINT else None
    state = (
        dataset.view,
        current.revision,
        run.id,
        map_run.id,
        colouring,
        repr(wanted),
        cluster,
        topic,
        view,
    )
    region = view.widened(ROOM_TO_PAN) if view else ground.region
    drawing, legend = _drawing(current, everything, lit, colouring, region, state)
    scene = drawing | map_marks.marks(current, run, everything, lit, ground, cluster, topic)
    scene |= {
        "picture": hashlib.sha256(repr(state).encode()).hexdigest(),
        "images": [image, *drawing["images"]],
        "legend": map_marks.legend(legend, is_hidden=colouring.startswith(OWN)),
        "extent": [corners]
        if cluster and len(corners := regions.extent(everything[everything.cluster == cluster]))
        else [],
        "whole": ground.region,
        "drag": TOOLS[shown["tool"]],
        "turn": f"{dataset.token} {map_run.id} {choice.turn}",
        "fileName": re.sub(r"[^\w.-]+", "_", f"{dataset.name}-map.png"),
        **{name: getattr(choice, name) for name in ("view", "outlines", "post", "taken")},
    }
    with left.container(gap="xxsmall"):
        scripts.mount(
            "map",
            "map",
            data=scene,
            on_gestures_change=lambda: choice.take(st.session_state.map.gestures),
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="small", key="foot"):
            _legend(legend, colouring, drawing["undrawn"])
            _out_of_sight(everything if lit is None else lit, lit is not None, choice)
    # Last, so that the browser draws the map while the server reads the panel's posts.
    with panel:
        map_panel.show(current, run, passing, choice, cluster, topic)
    filters.prepare_search(current)


def _ground(posts: pd.DataFrame) -> tuple[Regions, dict[str, Any]]:
    placed = posts[["x", "y", "topic"]].dropna()
    found = Regions.of(placed, Region.around(placed.x.to_numpy(), placed.y.to_numpy(), 0.05))
    return found, map_scene.ground(found)


# Streamlit keys this on the arguments that have no underscore.
@st.cache_resource(max_entries=16, show_spinner=False)
def _drawing(
    _current: CurrentLabels,
    _posts: pd.DataFrame,
    _lit: pd.DataFrame | None,
    colouring: str,
    _region: Region,
    state: object,
) -> tuple[dict[str, Any], dict[str, str]]:
    shading = map_colours.shading(_current, _posts, colouring)
    spots = _posts[["x", "y"]].assign(shade=shading.shades)
    lit = None if _lit is None else spots.iloc[_current.rows(_lit.index)]
    return Scene(spots, lit, _region, shading).drawing(), shading.legend


def _legend(legend: dict[str, str], colouring: str, undrawn: int) -> None:
    keys = [
        f'<span style="color:{colour}">●</span> {cards.facts(words)}'
        for words, colour in legend.items()
    ]
    if undrawn:
        keys.append(f"{DRAWN:,} posts are dots, and {undrawn:,} are shading until you zoom in.")
    kind = " blurred" * colouring.startswith(OWN)
    st.html(f'<div class="legend{kind}" tabindex="-1">{" &ensp;".join(keys)}</div>')


def _out_of_sight(posts: pd.DataFrame, are_lit: bool, choice: Choice) -> None:
    placed = posts.x.notna().to_numpy()
    if newer := int((~placed).sum()):
        which = f"{newer:,} of these" if are_lit else counted(newer, "post")
        st.caption(
            f"Not on the map: {which} that came after it. A scan adds them.", width="content"
        )
    if are_lit and placed.any():
        outside = int(np.sum(placed & ~choice.view.holds(posts))) if choice.view else 0
        words = (
            f"{outside:,} of these {'lies' if outside == 1 else 'lie'} outside the view. "
            * bool(outside)
        )
        around = Region.around(posts.x.to_numpy(), posts.y.to_numpy(), 0.1, LEAST_ROOM)
        st.button(
            f"{words}Zoom to them",
            "zoom-to-lit",
            type="tertiary",
            on_click=choice.zoom_to,
            args=[around],
        )
