"""Laws, and the operators of probability."""
