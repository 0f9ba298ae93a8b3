"""One module per page. A view lays out and calls; it holds no SQL and no arithmetic."""
