"""Limits of random sequences, judged on one huge sample that is summed up by a few numbers."""
