"""From the tree of an expression to its term."""
