"""Limits, convergence and expansions."""
