"""Nearest neighbours by cosine, in blocks so that no n x n matrix is ever held."""

import math

import numpy as np

BLOCK_CELLS = 8_000_000
# With a larger pool and more queries than these, each query meets only the likeliest regions.
EXACT_UP_TO, FEW_QUERIES = 40_000, 5_000
REGION_SIZE, REGIONS_SEARCHED = 2_000, 10
SAMPLE_OF_REGION = 50  # vectors that place its centre


def nearest(queries: np.ndarray, pool: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For unit vectors: each query's nearest rows of the pool, best first, and their cosines."""
    is_large = len(pool) > EXACT_UP_TO and len(queries) > FEW_QUERIES
    return (_by_regions if is_large else _exactly)(queries, pool, count)


def nearest_others(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Like `nearest` within one set, leaving out each row itself."""
    rows, cosines = nearest(vectors, vectors, count + 1)
    # Among identical texts a row need not come first, or at all.
    keep = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(rows, keep, axis=1), np.take_along_axis(cosines, keep, axis=1)


def _by_regions(queries: np.ndarray, pool: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """An inverted file index. Its time grows with the queries, and hardly with the pool."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    regions = math.ceil(len(pool) / REGION_SIZE)
    sample = np.random.default_rng(0).choice(len(pool), SAMPLE_OF_REGION * regions, replace=False)
    kmeans = KMeans(regions, init="random", n_init=1, max_iter=10, random_state=0)
    centres = normalize(kmeans.fit(pool[sample]).cluster_centers_)
    held = _rows_by_region(_exactly(pool, centres, 1)[0], regions)
    asking = _rows_by_region(_exactly(queries, centres, REGIONS_SEARCHED)[0], regions)
    rows = np.zeros((len(queries), count), dtype=np.int64)
    cosines = np.full((len(queries), count), -np.inf, dtype=np.float32)
    for members, own in zip(held, asking, strict=True):
        if len(members) and len(own):
            found, values = _exactly(queries[own], pool[members], count)
            found, values = (
                np.hstack([rows[own], members[found]]),
                np.hstack([cosines[own], values]),
            )
            rows[own], cosines[own] = _best_first(found, values, count)
    if len(short := np.flatnonzero(np.isinf(cosines[:, -1]))):  # whose regions hold too few
        rows[short], cosines[short] = _exactly(queries[short], pool, count)
    return rows, cosines


def _rows_by_region(regions_of_rows: np.ndarray, regions: int) -> list[np.ndarray]:
    flat = regions_of_rows.ravel()
    rows = np.argsort(flat, kind="stable") // regions_of_rows.shape[1]
    return np.split(rows, np.bincount(flat, minlength=regions).cumsum()[:-1])


def _exactly(queries: np.ndarray, pool: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    count = min(count, len(pool))
    rows = np.empty((len(queries), count), dtype=np.int64)
    cosines = np.empty((len(queries), count), dtype=np.float32)
    # The best few lie in the groups with the best maxima, and a maximum costs far less than a sort.
    members = math.isqrt(len(pool) // count)
    groups, step = math.ceil(len(pool) / members), max(1, BLOCK_CELLS // len(pool))
    space = np.full(
        (min(step, len(queries)), members * groups), -np.inf, np.result_type(queries, pool)
    )
    for start in range(0, len(queries), step):
        block = space[: len(some := queries[start : start + step])]
        np.matmul(some, pool.T, out=block[:, : len(pool)])
        leading = _largest(block.reshape(-1, members, groups).max(axis=1), count)
        candidates = (leading[:, :, None] + groups * np.arange(members)).reshape(len(some), -1)
        best = _best_first(candidates, np.take_along_axis(block, candidates, axis=1), count)
        rows[start : start + step], cosines[start : start + step] = best
    return rows, cosines


def _best_first(rows: np.ndarray, values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    places = _largest(values, count)
    order = np.argsort(-np.take_along_axis(values, places, axis=1), axis=1, kind="stable")
    places = np.take_along_axis(places, order, axis=1)
    return np.take_along_axis(rows, places, axis=1), np.take_along_axis(values, places, axis=1)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count, axis=1)[:, -count:]
