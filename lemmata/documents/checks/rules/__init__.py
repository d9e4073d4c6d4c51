"""One check to a file, named for the fault that it finds."""
