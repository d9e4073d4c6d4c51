"""Searches that the trusted code calls and does not believe: it checks whatever they return."""
