"""What map.js draws: a sample of the posts in view, over the density of all and the topics."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from relook.core.browsing import plane
from relook.core.browsing.plane import Region
from relook.core.browsing.regions import Regions
from relook.dashboard.components.colours import PALETTE, rgb_of
from relook.dashboard.components.map_colours import Shading

DRAWN, FAINT = 10_000, 4_000


@dataclass(frozen=True)
class Scene:
    posts: pd.DataFrame  # x, y and shade of all that are on the map
    lit: pd.DataFrame | None  # those of them that stand out, if any do
    region: Region  # to draw, which is the view with some room to pan
    shading: Shading

    def drawing(self) -> dict[str, Any]:
        """With `undrawn`, the number of posts in the region that only the shading shows."""
        around = self.posts.iloc[np.flatnonzero(self.region.holds(self.posts))]
        shown = (
            around
            if self.lit is None
            else self.lit.iloc[np.flatnonzero(self.region.holds(self.lit))]
        )
        drawn, faint = (
            plane.sample(shown, DRAWN),
            around[:0] if self.lit is None else plane.sample(around, FAINT),
        )
        drawn = drawn.sort_values("shade") if self.shading.is_ramp else drawn
        images = []
        if len(drawn) < len(shown):
            density = plane.density(shown, shown.shade.to_numpy(), self.shading.rgb, self.region)
            images.append(_image(density, self.region, 0.7 * (1 - len(drawn) / len(shown)) ** 2))
        ids = {"ids": _packed(drawn.index, "<i4"), "shade": _packed(drawn.shade, "<i2")}
        return {
            "dots": _points(drawn) | ids,
            "faint": _points(faint),
            "colours": self.shading.colours,
            "images": images,
            "isLit": self.lit is not None,
            "undrawn": len(shown) - len(drawn),
        }


def ground(regions: Regions) -> dict[str, Any]:
    """Each topic's region in a pale tint of its own."""
    tints = np.array([rgb_of(colour) for colour in PALETTE], np.uint8)[
        regions.topics % len(PALETTE)
    ]
    pixels = np.dstack([tints, (255 * regions.firmness).astype(np.uint8)])
    return _image(Image.fromarray(pixels), regions.region, 0.13)


def _points(posts: pd.DataFrame) -> dict[str, str]:
    return {"x": _packed(posts.x, "<f4"), "y": _packed(posts.y, "<f4")}


def _packed(values: pd.Series | pd.Index, kind: str) -> str:
    return base64.b64encode(values.to_numpy(kind).tobytes()).decode()


def _image(picture: Image.Image, region: Region, opacity: float) -> dict[str, Any]:
    picture.save(file := io.BytesIO(), "WEBP", quality=80, method=0)
    source = base64.b64encode(file.getvalue()).decode()
    return {"source": source, "region": region, "opacity": opacity}
