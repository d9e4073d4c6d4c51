"""One file for each family of notation."""
