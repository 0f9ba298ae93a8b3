"""Rounds that are answered in the dashboard: who is asked what, and what becomes of it."""
