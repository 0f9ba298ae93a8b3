"""What a batch would do to a dataset, and what undoing one would take back."""
