"""Gradients and moments of vectors and matrices."""
