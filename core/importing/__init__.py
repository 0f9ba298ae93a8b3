"""Files become tables, tables become rows with known roles, and rows become one Corpus."""
