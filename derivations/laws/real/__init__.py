"""Laws with a density on the whole real line."""
