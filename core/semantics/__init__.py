"""Embeddings, neighbours, clusters and the map."""

import os

from platformdirs import user_cache_path

# numba compiles umap and pynndescent, which takes a while unless the result is kept.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("relook") / "numba"))
# numba's OpenMP layer loads the system's libgomp. A torch imported later would take that for its
# own, and its attention in bfloat16 would then run some 200 times slower.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")
