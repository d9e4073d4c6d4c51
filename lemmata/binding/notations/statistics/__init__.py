"""Estimates, priors and quantiles."""
