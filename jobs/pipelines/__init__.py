"""One module per kind of run, each with a `run(job)` that the run's process calls by name."""
