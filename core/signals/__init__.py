"""Out-of-fold models of the votes, and the stack that joins them."""
