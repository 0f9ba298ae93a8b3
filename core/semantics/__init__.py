"""Embeddings, neighbours, clusters and the map."""

import os

from platformdirs import user_cache_path

# Importing umap or pynndescent compiles it, which takes minutes unless the result is kept.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("relook") / "numba"))
