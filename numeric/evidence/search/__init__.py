"""Which points to try, and what the results add up to."""
