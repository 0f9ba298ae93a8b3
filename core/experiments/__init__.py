"""Reading the trials of an experiment as tables."""
