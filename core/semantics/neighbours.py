"""Exact nearest neighbours by cosine, in blocks so that no n x n matrix is ever held."""

import math

import numpy as np

BLOCK_CELLS = 8_000_000


def nearest(queries: np.ndarray, pool: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For unit vectors: each query's nearest rows of the pool, best first, and their cosines."""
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
        places = _largest(np.take_along_axis(block, candidates, axis=1), count)
        best = np.take_along_axis(candidates, places, axis=1)
        values = np.take_along_axis(block, best, axis=1)
        order = np.argsort(-values, axis=1, kind="stable")
        rows[start : start + step] = np.take_along_axis(best, order, axis=1)
        cosines[start : start + step] = np.take_along_axis(values, order, axis=1)
    return rows, cosines


def nearest_others(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Like `nearest` within one set, leaving out each row itself."""
    rows, cosines = nearest(vectors, vectors, count + 1)
    # Among identical texts a row need not come first, or at all.
    keep = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(rows, keep, axis=1), np.take_along_axis(cosines, keep, axis=1)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, -count, axis=1)[:, -count:]
