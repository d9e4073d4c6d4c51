"""Tactics for mathematical statistics: sampling laws, pivots, estimators and limits."""
