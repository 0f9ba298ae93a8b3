"""Asking a language model for a second opinion."""
