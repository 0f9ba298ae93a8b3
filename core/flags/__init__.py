"""One file for each queue, and the assessment that they are scored from."""
