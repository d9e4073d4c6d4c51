"""What books say in words."""
