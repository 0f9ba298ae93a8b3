"""Fill numba's cache, so that the tests' processes do not each spend minutes compiling."""

import gc

import numpy as np

from relook.core.semantics import graph, layout

gc.set_threshold(100_000)
vectors = np.random.default_rng(0).normal(size=(500, 8)).astype("float32")
vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
layout.lay_out(vectors, graph.Graph.of(vectors, np.arange(500)), seed=0)
graph.EXACT_UP_TO = 100
graph.Graph.of(vectors, np.arange(500))
