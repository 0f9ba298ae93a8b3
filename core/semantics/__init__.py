"""Embeddings, neighbours, per-label clusters and the map."""
