"""What several test files share."""

import gc

gc.set_threshold(100_000)  # as in a job's process, and before the libraries load
