"""The values that the free names of a claim are given, and how they are chosen."""
