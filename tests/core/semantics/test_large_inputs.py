"""What changes with very many posts, on limits that are lowered to fit a test."""

import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from relook.core.contrastive.neighbourhood import Pool, Rule
from relook.core.semantics import clusters, neighbours
from relook.core.semantics.compiling import imported


def blobs(count, seed=0, spread=0.7):
    """Unit vectors around 30 centres, and each one's centre."""
    centres, rng = np.random.default_rng(0).normal(size=(30, 24)), np.random.default_rng(seed + 1)
    own = rng.integers(30, size=count)
    return normalize(centres[own] + rng.normal(0, spread, (count, 24))).astype("f4"), own


@pytest.fixture
def compared(monkeypatch):
    """The number of pairs in each exact search."""
    for name, value in {"EXACT_UP_TO": 2000, "FEW_QUERIES": 250, "REGION_SIZE": 100}.items():
        monkeypatch.setattr(neighbours, name, value)
    pairs, exactly = [], neighbours._exactly

    def counting(queries, pool, count):
        pairs.append(len(queries) * len(pool))
        return exactly(queries, pool, count)

    monkeypatch.setattr(neighbours, "_exactly", counting)
    return pairs


def test_the_neighbourhood_vote_grows_about_linearly_and_hardly_changes(compared):
    work = []
    for count in (3000, 12_000):
        (pool, centre), queries = blobs(count), blobs(count // 2, seed=1)[0]
        disagreed = np.random.default_rng(0).random(count) < centre / 30
        compared.clear()
        shares, _ = Pool(pool, disagreed).vote(queries, Rule(50, 2))
        work.append(sum(compared))
        true = np.argsort(-queries[:300] @ pool.T)[:, :50]
        assert np.abs(shares[:300] - disagreed[true].mean(axis=1)).mean() < 0.005
    assert work[1] < 6 * work[0]  # and not 16 times


@pytest.mark.parametrize("count", [5, 1500])  # the second is more than ten regions hold
def test_a_large_search_lists_distinct_rows_best_first(compared, count):
    pool, queries = blobs(3000)[0], blobs(300, seed=1)[0]
    rows, cosines = neighbours.nearest(queries, pool, count)
    assert {len(set(own)) for own in rows.tolist()} == {count}
    assert np.allclose(cosines, np.take_along_axis(queries @ pool.T, rows, axis=1), atol=1e-5)
    assert np.isclose(cosines, -np.sort(-queries @ pool.T)[:, :count], atol=1e-5).mean() > 0.95


def test_a_sample_places_a_large_labels_clusters(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_FITTED", 700)
    vectors, centre = blobs(3000, spread=0.1)
    found = clusters.cluster_within_labels(vectors, np.zeros(3000), 30, seed=0)
    assert adjusted_rand_score(centre, found.membership) == 1


def test_declared_types_are_compiled_at_the_first_call(tmp_path, monkeypatch):
    (tmp_path / "declaring.py").write_text(
        "import numba\n"
        "@numba.njit('f4(f4)')\ndef same(x): return x\n"
        "@numba.njit(['i8(i8)', 'f4(f4)'])\ndef twice(x): return x + x\n"
        "@numba.njit\ndef through(x): return same(x)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    kernels = imported("declaring")
    del sys.modules["declaring"]
    assert kernels.same.signatures == kernels.twice.signatures == []
    assert kernels.through(0.1) == float(np.float32(0.1)) and not kernels.twice.signatures
    assert kernels.twice(np.float32(0.25)) == 0.5 and kernels.twice(2**40 + 1) == 2**41 + 2
