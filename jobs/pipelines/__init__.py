"""One module per kind of run, each with a `run(context)` that the run's process calls by name."""
