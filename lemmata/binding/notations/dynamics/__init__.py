"""Processes, chains and flows."""
