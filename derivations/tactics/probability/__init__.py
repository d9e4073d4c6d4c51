"""Means, densities and laws of random variables."""
