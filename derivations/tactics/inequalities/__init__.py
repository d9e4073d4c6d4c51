"""Proving that one term is at most another."""
