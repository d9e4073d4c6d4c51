"""Laws with a density on an interval."""
