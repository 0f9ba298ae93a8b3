"""The map as a Plotly figure: a sample of the posts over the density of all, under the anchors."""

import base64
import io
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from relook.core.browsing import plane
from relook.core.browsing.plane import Region
from relook.core.services import Dataset, browsing
from relook.dashboard import session
from relook.dashboard.components.map_colours import Shading
from relook.dashboard.components.masking import masker
from relook.dashboard.components.text import in_chart

DRAWN = 5_000
HOVER_BYTES = 400_000  # shared among the drawn posts, which keeps the figure under 1 MB
WIDTH, HEIGHT = 680, 600  # pixels, on a small laptop
LIT_TITLES = 8  # so that titles do not cover what was found
LETTER, LINE = 6.2, 28
BOX = {"bgcolor": "rgba(255,255,255,0.87)", "bordercolor": "rgba(128,128,128,0.5)"}
CONFIG = {"displayModeBar": False, "scrollZoom": True, "doubleClick": "reset"}


@dataclass(frozen=True)
class Scene:
    dataset: Dataset
    posts: pd.DataFrame  # x, y, cluster, distance and shade of all that lie in the region
    lit: pd.DataFrame | None  # those of them that stand out, if any do
    region: Region
    shading: Shading
    titles: dict[int, str]


def figure(scene: Scene) -> dict[str, Any]:
    """The layout's `dragmode` is for the caller to set."""
    posts, region, shading = scene.posts, scene.region, scene.shading
    shown = posts if scene.lit is None else scene.lit
    drawn, images = plane.sample(shown, DRAWN), []
    if scene.lit is not None:
        images.append(_density(posts.assign(shade=np.int8(0)), np.array([[150] * 3]), region, 0.5))
    if len(drawn) < len(shown):
        images.append(_density(shown, shading.rgb, region, 1))
    layout = {
        "xaxis": {"visible": False, "range": [region.left, region.right]},
        "yaxis": {"visible": False, "range": [region.bottom, region.top]},
        "images": images,
        "annotations": _anchors(scene, shown),
        "margin": dict.fromkeys("lrtb", 0),
        "showlegend": False,
        "hoverlabel": {"align": "left"},
        "clickanywhere": True,  # since map_gestures.js finds the dot itself
        "meta": list(region),  # by which map_gestures.js tells that the reader has zoomed
    }
    return {
        "data": [_points(scene, drawn.sort_values("shade") if shading.is_ramp else drawn)],
        "layout": layout,
    }


def _points(scene: Scene, posts: pd.DataFrame) -> dict[str, Any]:
    colours, blur = scene.shading.colours, session.preferences().blur
    marker = {
        "size": 9 if len(posts) < 200 else 7 if len(posts) < 2000 else 4.5,
        "opacity": 0.8,
        "color": posts.shade.to_numpy(),
        "colorscale": [*colours, colours[-1]],
        "cmin": 0,
        "cmax": len(colours),
    }
    room = min(200, HOVER_BYTES // max(len(posts), 1))
    texts = None
    if not blur:
        texts = browsing.texts(session.user(), scene.dataset, posts.index)
        texts = texts[posts.index].str[: 2 * room].map(masker())
    return {
        "type": "scattergl",
        "mode": "markers",
        "x": posts.x.to_numpy("float32"),
        "y": posts.y.to_numpy("float32"),
        "customdata": posts.index.tolist(),
        "hovertext": None if texts is None else [_hover(text, room) for text in texts.tolist()],
        "hoverinfo": "none" if blur else "text",
        "marker": marker,
        "unselected": {"marker": {"opacity": 0.35}},
    }


def _hover(text: str, room: int) -> str:
    line = " ".join(text.split())
    cut = line.encode()[:room].decode(errors="ignore")
    middle = cut.find(" ", len(cut) // 2) if len(cut) > 50 else -1
    lines = [cut] if middle < 0 else [cut[:middle], cut[middle:]]
    return "<br>".join(map(in_chart, lines)) + ("…" if cut != line else "")


def _anchors(scene: Scene, shown: pd.DataFrame) -> list[dict[str, Any]]:
    """The clusters with the most posts on show get their title wherever it fits."""
    sizes = np.bincount(shown.cluster, minlength=max(scene.titles) + 1)
    anchors = scene.posts[scene.posts.distance.to_numpy() == 0]
    anchors = anchors.sort_values("cluster", key=lambda c: -sizes[c])
    across, down = scene.region.shares(anchors.x.to_numpy(), anchors.y.to_numpy())
    boxes: list[tuple[float, float, float]] = []
    titled, bare = [], []
    for anchor, x, y in zip(anchors.itertuples(), across * WIDTH, down * HEIGHT, strict=True):
        title = scene.titles[anchor.cluster]
        short = textwrap.shorten(title, 26, placeholder="…").rstrip(",…") or title[:25]
        width = LETTER * len(short) + 22
        leftwards = x + width > WIDTH
        left = x - width + 8 if leftwards else x - 8
        fits = all(
            abs(y - at) > LINE or left > end or left + width < start for start, end, at in boxes
        )
        note = {"x": anchor.x, "y": anchor.y, "name": str(anchor.cluster), "showarrow": False}
        note |= {
            "captureevents": True,
            "opacity": 1 if sizes[anchor.cluster] else 0.4,
            "hovertext": in_chart(title),
            "font": {"size": 12, "color": "#222"},
        }
        if fits and (scene.lit is None or (sizes[anchor.cluster] and len(boxes) < LIT_TITLES)):
            boxes.append((left, left + width, y))
            words = f"{in_chart(short)} ◆" if leftwards else f"◆ {in_chart(short)}"
            side = (
                {"xanchor": "right", "xshift": 8}
                if leftwards
                else {"xanchor": "left", "xshift": -8}
            )
            titled.append(note | side | BOX | {"text": "\N{LEFT-TO-RIGHT MARK}" + words})
        else:
            bare.append(note | BOX | {"text": "◆", "borderpad": 0, "width": 11, "height": 11})
    return bare + titled


def _density(
    posts: pd.DataFrame, rgb: np.ndarray, region: Region, opacity: float
) -> dict[str, Any]:
    picture, file = plane.density(posts, posts.shade.to_numpy(), rgb, region), io.BytesIO()
    picture.save(file, "WEBP", quality=80, method=0)
    return {
        "source": "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode(),
        "xref": "x",
        "yref": "y",
        "x": region.left,
        "y": region.top,
        "sizex": region.right - region.left,
        "sizey": region.top - region.bottom,
        "sizing": "stretch",
        "layer": "below",
        "opacity": opacity,
    }
