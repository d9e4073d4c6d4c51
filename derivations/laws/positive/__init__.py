"""Laws with a density on a half-line."""
