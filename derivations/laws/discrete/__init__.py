"""Laws on whole numbers."""
