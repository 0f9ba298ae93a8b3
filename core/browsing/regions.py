"""Where on a map each topic lies, and how far a cluster reaches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter, zoom
from scipy.spatial import ConvexHull, QhullError

from relook.core.browsing.plane import Region, sample

CELLS, FINER = 128, 4  # a side, at which densities are summed; and how much finer they are drawn
MOST_POSTS = 50_000
BLUR = 2.6  # cells
WITHIN_EXTENT = 0.9  # of a cluster's posts, since a few lie far away on any map


@dataclass(frozen=True)
class Regions:
    """The arrays have a cell for each pixel, from the top left."""

    region: Region
    topics: np.ndarray  # the one with the most posts nearby
    firmness: np.ndarray  # from 0, where posts are few or topics mix, to 1
    centres: pd.DataFrame  # x and y by topic, the largest first

    @classmethod
    def of(cls, posts: pd.DataFrame, region: Region) -> Regions:
        """From the x, y and topic of the posts."""
        posts = sample(posts[posts.topic.to_numpy() > 0], MOST_POSTS)
        numbers, side = posts.topic.value_counts().index, CELLS * FINER
        # The first layer stands for no topic, and is as dense as a region has to be.
        layers = np.zeros((len(numbers) + 1, CELLS, CELLS), np.float32)
        across, down = region.cells(posts.x.to_numpy(), posts.y.to_numpy(), CELLS)
        np.add.at(layers, (numbers.get_indexer(posts.topic) + 1, down, across), 1)
        layers = gaussian_filter(layers, (0, BLUR, BLUR), mode="constant")
        layers[0] = 0.06 * max(len(posts), 300) / CELLS**2 * 4
        best, second = np.zeros((2, side, side), np.float32)
        winner = np.zeros((side, side), int)
        for place, layer in enumerate(layers):
            fine = zoom(layer, FINER, order=1, grid_mode=True, mode="nearest")
            winner[fine > best] = place
            best, second = np.maximum(best, fine), np.maximum(second, np.minimum(best, fine))
        firmness = np.clip(4 * (1 - second / best), 0, 1) * (winner > 0)
        rows, columns = np.divmod(layers[1:].reshape(len(numbers), CELLS**2).argmax(axis=1), CELLS)
        x = region.left + (columns + 0.5) / CELLS * (region.right - region.left)
        y = region.top - (rows + 0.5) / CELLS * (region.top - region.bottom)
        return cls(
            region, np.append(0, numbers)[winner], firmness, pd.DataFrame({"x": x, "y": y}, numbers)
        )


def extent(posts: pd.DataFrame) -> list[list[float]]:
    """The corners of an outline around most of these posts. None for a few that lie in a line."""
    spots = posts[["x", "y"]].dropna().to_numpy(float)
    if len(spots) < 3:
        return []
    distances = np.linalg.norm(spots - np.median(spots, axis=0), axis=1)
    near = spots[distances <= np.quantile(distances, WITHIN_EXTENT)]
    try:
        return near[ConvexHull(near).vertices].tolist()
    except QhullError:
        return []
