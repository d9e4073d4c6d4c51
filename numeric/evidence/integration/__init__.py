"""Integrals and sums of such formulas, in one variable or in many."""
