"""Many points on a map: which lie in a lasso, which are drawn, and the density of them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

LASSO_CELLS = 2048  # a side; finer than any screen that the lasso was drawn on
DENSITY_CELLS = 140, 280  # a side, for few posts and for many


class Region(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, x: np.ndarray, y: np.ndarray, margin: float = 0, least: float = 1e-4) -> Region:
        ends = np.array([[np.nanmin(x), np.nanmin(y)], [np.nanmax(x), np.nanmax(y)]], dtype=float)
        room = np.maximum(margin * (ends[1] - ends[0]), least)
        return cls(*(ends + np.array([-room, room])).ravel().tolist())

    def widened(self, margin: float) -> Region:
        return self.around(
            np.array([self.left, self.right]), np.array([self.bottom, self.top]), margin
        )

    def holds(self, posts: pd.DataFrame) -> np.ndarray:
        x, y = posts.x.to_numpy(), posts.y.to_numpy()
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)

    def shares(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From 0 to 1, rightwards and downwards."""
        width, height = self.right - self.left, self.top - self.bottom
        return (x - self.left) / width, (self.top - y) / height

    def cells(self, x: np.ndarray, y: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
        across, down = ((s * side).astype(np.int32).clip(0, side - 1) for s in self.shares(x, y))
        return across, down


def inside(posts: pd.DataFrame, outlines: Sequence[ArrayLike]) -> pd.DataFrame:
    """The posts within any of some polygons of (x, y) rows, drawn or not."""
    return posts[np.any([_inside(posts, np.asarray(one)) for one in outlines], axis=0)]


def _inside(posts: pd.DataFrame, outline: np.ndarray) -> np.ndarray:
    region, stencil = Region.around(*outline.T), Image.new("1", (LASSO_CELLS, LASSO_CELLS))
    corners = np.column_stack(region.cells(outline[:, 0], outline[:, 1], LASSO_CELLS))
    ImageDraw.Draw(stencil).polygon(corners.ravel().tolist(), fill=1)
    near = region.holds(posts)
    across, down = region.cells(posts.x.to_numpy()[near], posts.y.to_numpy()[near], LASSO_CELLS)
    near[near] = np.asarray(stencil)[down, across]
    return near


def sample(posts: pd.DataFrame, most: int) -> pd.DataFrame:
    """By a hash of the id, so that a drawn post stays drawn when the view narrows."""
    if len(posts) <= most:
        return posts
    lots = posts.index.to_numpy().astype(np.uint32) * np.uint32(2_654_435_761)
    return posts.iloc[np.sort(np.argpartition(lots, most)[:most])]


def density(
    posts: pd.DataFrame, shades: np.ndarray, rgb: np.ndarray, region: Region
) -> Image.Image:
    """Each cell has its posts' mean colour, and is the more opaque the more of them it holds."""
    side = int(np.clip(len(posts) ** 0.5, *DENSITY_CELLS))
    across, down = region.cells(posts.x.to_numpy(), posts.y.to_numpy(), side)
    # One count for each cell and shade, in a single pass.
    cells = (down * side + across) * len(rgb) + shades
    counts = np.bincount(cells, minlength=side**2 * len(rgb)).reshape(-1, len(rgb))
    totals = counts.sum(axis=1)
    opacity = (totals > 0) * 70 + 130 * np.log1p(totals) / np.log1p(totals.max(initial=1))
    pixels = np.column_stack([counts @ rgb / np.maximum(totals, 1)[:, None], opacity])
    return Image.fromarray(pixels.astype(np.uint8).reshape(side, side, 4))
