"""Out-of-fold signals, the stack that joins them, and one file per kind of flag."""
