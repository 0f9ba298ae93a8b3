"""Relabel rounds: planning one, sending it, reading its answers and judging it."""
