"""Judging models on held-out posts: splits, scores with intervals, and broken text."""
