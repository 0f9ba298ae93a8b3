"""Runs: the queue, the worker, and the pipelines that call core and publish to the store."""
