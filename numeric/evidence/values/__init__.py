"""Exact numbers, balls, matrices and formulas in a few variables, and the budget for computing them."""
