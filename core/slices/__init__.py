"""Rates within parts of a dataset, and the parts that stand out."""
