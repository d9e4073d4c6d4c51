"""From givens to the draws, definitions and facts of a model."""
