"""Queues as reviewers work through them."""
