"""Derivatives, integrals, series, equations and optima."""
